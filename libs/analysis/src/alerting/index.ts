export { labelsOfSubject } from './labels';
export { baselineOf, isRollingOut, keptOpen } from './holds';
export { riskOf } from './risk';
