export { INVALID_MANIFEST, PREEMPTS_PODS, type LintFinding } from './finding';
export { lint, type LintContext } from './lint';
export { identityOf, screen, type Manifests } from './screen';
