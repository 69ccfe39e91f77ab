export { Experiment, unhealthyPredecessor } from './experiment';
export { failureMatrix } from './failure-matrix';
export { simulate, type Step } from './simulate';
export { addNodes, lastingTaints } from './steps/add-nodes';
export { uncordoned } from './steps/drain';
export { unreachable } from './steps/lose';
