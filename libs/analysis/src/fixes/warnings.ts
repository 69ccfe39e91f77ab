import { ANNOTATIONS, labelOf, type Metadata } from '@bayplan/cluster';
import { profileNamed } from '@bayplan/scheduler';
import type { Case } from './case';

/** Who else writes this object, and would put it back as it was. */
export function ownerWarnings({ labels, annotations, owner }: Metadata): string[] {
  const label = (key: string) => labelOf(labels, key);
  const flux = label('kustomize.toolkit.fluxcd.io/name') ?? label('helm.toolkit.fluxcd.io/name');
  const argo = labelOf(annotations, ANNOTATIONS.argoTrackingId)?.split(':')[0] ?? label('argocd.argoproj.io/instance');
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

/** Where the simulation may differ from what the cluster does. */
export function schedulerWarnings({ view, facts, context }: Case): string[] {
  const { schedulerName, resourceClaims, claims } = facts.placement.revision?.spec ?? {};
  const isForeign = schedulerName && !(context.scheduler && profileNamed(context.scheduler, schedulerName));
  const areVolumesUnread = claims && view.info?.unreadKinds.some((kind) => kind.startsWith('PersistentVolume'));
  return [
    isForeign &&
      `Its scheduler is ${schedulerName}, whose rules are not known; this was checked with the default scheduler's.`,
    resourceClaims && 'Its resource claims are not modelled, and may rule out more nodes.',
    areVolumesUnread && 'Its volumes were not read, and may tie its pods to where they are.',
  ].filter((warning) => typeof warning === 'string');
}

/** Why the patch alone would move no pod. */
export function rolloutWarnings({ facts: { controller } }: Case): string[] {
  if (!controller) return [];
  const { kind, paused, strategy } = controller;
  if (paused) return ['The Deployment is paused: nothing happens until it is resumed.'];
  if (!strategy || strategy.type === 'OnDelete') {
    return [`This ${kind} does not replace its pods by itself: afterwards, delete them one at a time, the last first.`];
  }
  return strategy.partition ? [`Pods below the partition, ${strategy.partition}, keep the old rules.`] : [];
}
