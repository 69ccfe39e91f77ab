import { CAPACITY_ANSWERS } from './capacity';
import type { AnswerFunction } from './context';
import { COST_ANSWERS } from './cost';
import { EXPLANATION_ANSWERS } from './explanation';
import { FINDINGS_ANSWERS } from './findings';
import { INVENTORY_ANSWERS } from './inventory';
import { MAP_ANSWERS } from './map';
import { PLAN_ANSWERS } from './plan';
import { RISKS_ANSWERS } from './risks';
import { SIMULATION_ANSWERS } from './simulation';
import { USAGE_ANSWERS } from './usage';

export { packingOf } from './capacity';
export type { AnswerContext, CacheKey, UsageHistory } from './context';
export { decodeCursor, encodeCursor, mapPage, pageOf } from './paging';
export { parseInput } from './parse-input';
export { describeAttribution, describeRemoval, rankDisruptions, savedDisruptions, savedRemovals } from './removals';
export { objectivesIn } from './risks';
export { routedReport } from './routed-report';

const ALL = {
  ...CAPACITY_ANSWERS,
  ...COST_ANSWERS,
  ...EXPLANATION_ANSWERS,
  ...FINDINGS_ANSWERS,
  ...INVENTORY_ANSWERS,
  ...MAP_ANSWERS,
  ...PLAN_ANSWERS,
  ...RISKS_ANSWERS,
  ...SIMULATION_ANSWERS,
  ...USAGE_ANSWERS,
};

/** A question that needs only a cluster's view. The server, and a command on a file, answer it with the same function. */
export type ViewQuestion = keyof typeof ALL;

export const VIEW_ANSWERS: { readonly [Name in ViewQuestion]: AnswerFunction<Name> } = ALL;

export const isViewQuestion = (name: string): name is ViewQuestion => Object.hasOwn(ALL, name);

/** On demand, as the YAML parsers are, so that other commands start quickly. */
export const loadLint = () => import('./lint');
export { failureMatrixOf } from './simulation';
