export { breachesOf } from './breach';
export { gravestFirst, loseDomain, type Aftermath } from './casualties';
export { checkObjectives, checkSurvival, judgeWithObjectives, mayHarm, type Judged } from './check';
export { isSureMiss, servesNow, stateOf } from './objectives';
export { singlePointsAmong, singlePointsOf, worthLosing, type SinglePoint } from './single-points';
export * from './wording';
export * from './history';
export { loadsAfterLosing } from './loads';
export { zoneOutlooks } from './zones';
