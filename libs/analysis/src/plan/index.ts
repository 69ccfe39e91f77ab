export type { PlanRequest } from './aim';
export * from './plan';
