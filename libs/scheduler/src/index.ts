export {
  DEFAULT_SCHEDULER_CONFIG,
  FILTER_NAMES,
  profileNamed,
  type FilterName,
  type SchedulerConfig,
  type ScoreName,
} from './framework/config';
export type { PluginRefusal } from './filtering';
export { fitOf, type Fit, type Search } from './fit';
export { untoleratedSoftTaints } from './plugins/taint-toleration';
export type { Preemption } from './preemption';
export { readSchedulerConfig } from './read-config';
export { describeNoVolume, describeRefusal, formatNodeTerms, formatTaint, type Refusal } from './framework/refusal';
export { schedule, type Decision, type NodeVerdict } from './schedule';
export * from './scheduler-message';
export { SCORE_NAMES } from './scoring';
export { describeRequest } from './framework/shortage';
export { freeAttachSlots } from './storage/attached-volumes';
export type { Unmodelled } from './unmodelled';
export {
  allowedNodes,
  freeRoom,
  hardRulesIn,
  hasPodRules,
  storageNeedsOf,
  type HardRules,
  type PodRule,
  type SpreadRule,
} from './hard-rules';
export { NO_DOMAIN, type Topology } from './framework/node-table';
