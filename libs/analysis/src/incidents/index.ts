export { incidentAmong } from './narrow';
export * from './record';
export { IncidentTracker, type IncidentTiming, type LastKnown } from './tracker';
