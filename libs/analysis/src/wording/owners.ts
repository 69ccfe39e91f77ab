import { ANNOTATIONS, labelOf, type Metadata } from '@bayplan/cluster';

const fluxOf = ({ labels }: Metadata) =>
  labelOf(labels, 'kustomize.toolkit.fluxcd.io/name') ?? labelOf(labels, 'helm.toolkit.fluxcd.io/name');

const argoOf = ({ labels, annotations }: Metadata) =>
  labelOf(annotations, ANNOTATIONS.argoTrackingId)?.split(':')[0] ?? labelOf(labels, 'argocd.argoproj.io/instance');

/** Whether a repository is its source of truth, so that a patch lasts only where it is committed there. */
export const isWrittenBack = (object: Metadata): boolean => (fluxOf(object) ?? argoOf(object)) !== undefined;

/** Who else writes this object, and would put it back as it was. */
export function ownerWarnings(object: Metadata): string[] {
  const { labels, annotations, owner } = object;
  const label = (key: string) => labelOf(labels, key);
  const [flux, argo] = [fluxOf(object), argoOf(object)];
  const release = labelOf(annotations, ANNOTATIONS.helmRelease);
  const manager = label('app.kubernetes.io/managed-by');
  const warnings = [
    owner &&
      `The ${owner.kind} ${owner.name} owns it, and its operator will probably revert the patch: make the change there.`,
    argo && `Argo CD (application ${argo}) reverts the patch at its next sync: commit the YAML instead.`,
    flux && `Flux (${flux}) reverts the patch when it next reconciles: commit the YAML instead.`,
    (release ?? manager === 'Helm') &&
      `Helm${release ? ` (release ${release})` : ''} may revert the patch at the next upgrade: put the change in the chart's values too.`,
    label('addonmanager.kubernetes.io/mode') === 'Reconcile' &&
      "The cluster's add-on manager reverts the patch within minutes.",
  ].filter((warning) => typeof warning === 'string');
  return warnings.length === 0 && manager ? [`It is managed by ${manager}, which may revert the patch.`] : warnings;
}
