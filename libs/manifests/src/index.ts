export { ARGO_ROLLOUTS_VERSION, isCustomResource, isNamespaced } from './api-versions';
export { isJudged, judgedFieldsOf, lifecycleOf, type Lifecycle } from './judged-fields';
export {
  isConfiguration,
  isWorkload,
  placementFieldsOf,
  placementFieldsOfPatch,
  shareableOf,
} from './placement-fields';
export { describeProblems, type Problem } from './rules/problems';
export { isQualifiedName, KEY_FORM } from './rules/formats';
export { nameOf } from './rules/metadata';
export { canOvercommit } from './rules/resources';
export { loadSchemas, SCHEMA_MINOR, type Schemas } from './schemas';
export { strategicMerge } from './strategic-merge';
export { updateProblems } from './updates';
export { validateObject, validatePatch, type Target, type Validation } from './validate';
export { serverVersionOf, statedVersion, type ServerVersion } from './version';
