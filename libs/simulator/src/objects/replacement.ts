import {
  controllerOf,
  imaginedPod,
  isDaemonPod,
  labelsBeforeBinding,
  newestRevision,
  pinnedTo,
  revisionOf,
  share,
  updatedPod,
  withoutResizes,
  type ClusterView,
  type Labels,
  type PodRecord,
  type PodTemplate,
  type WorkloadRef,
} from '@bayplan/cluster';
import { isReplacedByName } from './owners';

const POD_NAME_LABEL = 'statefulset.kubernetes.io/pod-name';
const POD_INDEX_LABEL = 'apps.kubernetes.io/pod-index';

/** It comes and goes with its node, so it is overhead and never has to move. */
export const belongsToNode = (pod: PodRecord): boolean => isDaemonPod(pod) || pod.mirror === true;

export const isReplaced = (pod: PodRecord): boolean => pod.owner !== undefined && !belongsToNode(pod);

export const isStatefulPod = (pod: PodRecord): boolean => pod.owner?.kind === 'StatefulSet';

export const ordinalOf = ({ name }: PodRecord): number => Number(name.slice(name.lastIndexOf('-') + 1)) || 0;

/** A new pod has no resize under way. */
export const freshSpec = withoutResizes;

/** A StatefulSet's pod of this name, made from a revision whose sample may be any of its siblings. */
export function statefulPod(
  { namespace, name: set }: WorkloadRef,
  ordinal: number,
  revision: PodTemplate,
  claims: readonly string[] | undefined,
): PodRecord {
  const name = `${set}-${ordinal}`;
  const labels: Labels = { ...revision.labels, [POD_NAME_LABEL]: name, [POD_INDEX_LABEL]: String(ordinal) };
  const spec = share({ ...freshSpec(revision.spec), claims });
  return imaginedPod(namespace, name, { labels, spec, owner: { kind: 'StatefulSet', name: set } });
}

/** Whether its StatefulSet would replace it with a pod of a later revision. */
export function comesBackNewer(view: ClusterView, pod: PodRecord): boolean {
  const workload = view.workloadOf(pod);
  const set = workload && controllerOf(view, workload);
  const isBehind = set?.updateRevision !== undefined && set.updateRevision !== revisionOf(pod);
  return isBehind && ordinalOf(pod) >= (set.strategy?.partition ?? 0);
}

/**
 * The pending pod that a controller makes when this one is removed. A ReplicaSet repeats its own revision, unless it
 * has been scaled to nothing. A StatefulSet's pod keeps its name and claims, so putting it in a state replaces the old.
 */
export function replacementFor(view: ClusterView, pod: PodRecord): PodRecord | undefined {
  const workload = view.workloadOf(pod);
  if (!workload || !pod.owner || !isReplaced(pod)) return undefined;
  const { namespace, owner } = pod;
  const spec = pinnedTo(controllerOf(view, workload)?.template?.spec.nodeName, freshSpec(pod.spec));
  const same = { labels: labelsBeforeBinding(view, pod), owner, spec };
  if (isReplacedByName(pod)) {
    const newest = comesBackNewer(view, pod) && newestRevision(view, workload);
    const next = newest
      ? statefulPod(workload, ordinalOf(pod), newest, pod.spec.claims)
      : imaginedPod(namespace, pod.name, same);
    return updatedPod(next, { uid: `replaces/${pod.uid}` });
  }
  const isRetired = owner.kind === 'ReplicaSet' && view.get('ReplicaSet', namespace, owner.name)?.replicas === 0;
  const newest = isRetired ? newestRevision(view, workload) : undefined;
  return imaginedPod(namespace, `${pod.name}~new`, newest ? { ...newest, spec: freshSpec(newest.spec) } : same);
}
