// What Argo Rollouts adds to the pods of a template.
import type { ControllerRecord } from '../parts/controller';
import type { PodAffinityTerm } from '../parts/placement-rules';
import type { PodSpec } from '../parts/pod-spec';
import { labelOf } from '../values/selectors';
import { share } from '../values/share';
import type { Labels } from '../values/types';
import { HOSTNAME_LABEL } from './node-classes';
import { ROLLOUTS_HASH } from './workload-ref';

const REQUIRED = 'requiredDuringSchedulingIgnoredDuringExecution';
const PREFERRED = 'preferredDuringSchedulingIgnoredDuringExecution';

export const antiAffinityOf = ({ strategy }: ControllerRecord) =>
  (strategy?.canary ?? strategy?.blueGreen)?.antiAffinity;

/** The labels that pods have besides their template's, before their revision is promoted and after. */
export function roleLabelsOf({ strategy }: ControllerRecord): { readonly new: Labels; readonly stable: Labels } {
  const { canary, blueGreen } = strategy ?? {};
  return {
    new: (canary?.canaryMetadata ?? blueGreen?.previewMetadata)?.labels ?? {},
    stable: (canary?.stableMetadata ?? blueGreen?.activeMetadata)?.labels ?? {},
  };
}

/** Whether a pod with these labels got the term from its strategy's `antiAffinity`. It keeps it after the update. */
export function isInjected({ topologyKey, labelSelector }: PodAffinityTerm, labels: Labels): boolean {
  const own = labelOf(labels, ROLLOUTS_HASH);
  const [only, another] = labelSelector?.matchExpressions ?? [];
  if (own === undefined || topologyKey !== HOSTNAME_LABEL || another || labelSelector?.matchLabels) return false;
  return only?.key === ROLLOUTS_HASH && only.operator === 'In' && only.values?.includes(own) === false;
}

/** With the term that keeps a new revision off the nodes of the stable one, where the strategy asks for that. */
export function keptFromStable(spec: PodSpec, rollout: ControllerRecord, stableHash: string | undefined): PodSpec {
  const { [REQUIRED]: required, [PREFERRED]: preferred } = antiAffinityOf(rollout) ?? {};
  if (stableHash === undefined || !(required ?? preferred)) return spec;
  const term: PodAffinityTerm = {
    labelSelector: { matchExpressions: [{ key: ROLLOUTS_HASH, operator: 'In', values: [stableHash] }] },
    namespaces: [rollout.namespace],
    topologyKey: HOSTNAME_LABEL,
  };
  const rules = spec.affinity?.podAntiAffinity;
  const podAntiAffinity = preferred
    ? { ...rules, [PREFERRED]: [...(rules?.[PREFERRED] ?? []), { weight: preferred.weight, podAffinityTerm: term }] }
    : { ...rules, [REQUIRED]: [...(rules?.[REQUIRED] ?? []), term] };
  return share({ ...spec, affinity: { ...spec.affinity, podAntiAffinity } });
}

/** Whether its Services send nothing to that revision: it is a preview, or only waits to be scaled down. */
export function isIdleRevision({ strategy, progress }: ControllerRecord, hash: string): boolean {
  if (progress?.stableHash === undefined) return false;
  if (strategy?.blueGreen) return hash !== (progress.activeHash ?? progress.stableHash);
  if (!strategy?.canary?.trafficRouting || hash === progress.stableHash) return false;
  return hash !== progress.currentHash || progress.aborted === true;
}

/** Whether a revision has yet to be promoted. */
export const isUpdating = ({ progress }: ControllerRecord): boolean =>
  progress?.stableHash !== undefined && progress.stableHash !== progress.currentHash && !progress.aborted;
