export { placementFieldsOfNodePatch } from './admission/node-patch';
export * from './domains';
export { failureMatrix, matrixWithin } from './failure-matrix';
export { VERDICTS, type Verdict, type WorkloadHarm } from './harm';
export { affordsOtherOrders, basisOf, worstRun, type Basis, type Run } from './orders';
export { simulate } from './simulate';
export { needsSchemas, type Step } from './step';
export { notesOnLoads, survivorLoadsOf } from './survivors';
export { Admission } from './admission/admission';
export { requireModestSize } from './admission/limits';
export {
  admitGiven,
  lacksReferent,
  turnOf,
  noteNamesakes,
  problemsOfStoring,
  readGiven,
  type Given,
} from './admission/manifest';
export { Namespaces } from './admission/namespaces';
export { whyUnknown } from './doubts';
export { notesOn } from './notes';
export { play } from './play';
export { podOutcomesOf, type PodOutcome } from './pod-outcomes';
export type { Change } from './step';
export { reasonFor } from './wording';
