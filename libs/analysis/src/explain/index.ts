export { checkBinding } from './agreement';
export { explainNow, explainPod } from './explain';
export type { Agreement, Explanation } from './explanation';
export { claimMadeFor } from './scene';
