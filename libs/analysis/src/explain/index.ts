export { checkBinding } from './agreement';
export { explainNow, explainPod } from './explain';
export type { Agreement, Explanation } from './explanation';
export { asTheSchedulerSawIt } from './scene';
