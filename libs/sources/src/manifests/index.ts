export { formatYaml } from './kubectl-yaml';
export { readLocated, type LocatedObject, type ManifestFile } from './located';
export { ManifestReader } from './reader';
