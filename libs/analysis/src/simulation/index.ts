export { Experiment, unhealthyPredecessor } from './experiment';
export { failureMatrix } from './failure-matrix';
export { simulate, type Step } from './simulate';
export { addNodes } from './steps/add-nodes';
export { unreachable } from './steps/lose';
