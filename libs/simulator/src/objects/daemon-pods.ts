import {
  blockingTaint,
  controllerOf,
  imaginedPod,
  isDaemonPod,
  pinnedTo,
  selectsNode,
  updatedPod,
  workloadKey,
  type ClusterView,
  type NodeRecord,
  type PodRecord,
  type PodSpec,
  type PodTemplate,
  type Toleration,
  type WorkloadRef,
} from '@bayplan/cluster';
import { byName } from '@bayplan/common';
import { revisionToScale, workloadRefOf } from './next-revision';

/** The DaemonSet controller adds these to every pod. */
const TOLERATED: readonly Toleration[] = [
  ...['not-ready', 'unreachable'].map((name) => ({ name, effect: 'NoExecute' })),
  ...['disk-pressure', 'memory-pressure', 'pid-pressure', 'unschedulable'].map((name) => ({
    name,
    effect: 'NoSchedule',
  })),
].map(({ name, effect }) => ({ key: `node.kubernetes.io/${name}`, operator: 'Exists', effect }));

const tolerant = (spec: PodSpec): PodSpec => ({ ...spec, tolerations: [...(spec.tolerations ?? []), ...TOLERATED] });

/** Whether a DaemonSet with this template has a pod for the node. */
export const wantsNode = ({ spec }: PodTemplate, node: NodeRecord): boolean =>
  selectsNode(spec, node) && !blockingTaint(tolerant(spec), node);

/** The node that a DaemonSet's pod is on, or is pinned to. */
export function nodeOfDaemonPod(pod: PodRecord): string | undefined {
  if (!isDaemonPod(pod)) return undefined;
  const [term] =
    pod.spec.affinity?.nodeAffinity?.requiredDuringSchedulingIgnoredDuringExecution?.nodeSelectorTerms ?? [];
  return pod.node ?? term?.matchFields?.find(({ operator }) => operator === 'In')?.values?.[0];
}

/** Pinned to its node by name, as the controller makes it. */
export function daemonPod(
  view: ClusterView,
  { namespace, kind, name }: WorkloadRef,
  { labels, spec }: PodTemplate,
  node: string,
): PodRecord {
  let free = `${name}~${node}`;
  while (view.get('Pod', namespace, free)) free += '~new';
  const pod = imaginedPod(namespace, free, {
    labels,
    spec: pinnedTo(node, tolerant(spec)),
    owner: { kind, name },
  });
  return updatedPod(pod, { uid: `${pod.uid}/${view.revision}` });
}

export interface Daemon {
  readonly workload: WorkloadRef;
  readonly revision: PodTemplate;
  readonly wants: (node: NodeRecord) => boolean;
}

function daemonOf(view: ClusterView, workload: WorkloadRef): Daemon[] {
  const revision = revisionToScale(view, workload);
  const template = controllerOf(view, workload)?.template;
  return revision ? [{ workload, revision, wants: (node) => !template || wantsNode(template, node) }] : [];
}

/**
 * Gives the DaemonSets that may want a new node. Where one was not read, its pod on the node that it is `like` shows it.
 * Each takes a pass over its pods, so it is looked at once, and the view must not change between calls.
 */
export function daemonsIn(view: ClusterView): (like: NodeRecord | undefined) => Daemon[] {
  const known = new Map<string, Daemon[]>();
  return (like) => {
    const onLike = [...(like ? view.podsOn(like.name) : [])]
      .filter(isDaemonPod)
      .flatMap((pod) => view.workloadOf(pod) ?? []);
    const all = new Map(
      [...view.list('DaemonSet').map(workloadRefOf), ...onLike].map((set) => [workloadKey(set), set]),
    );
    return [...all.values()].sort(byName).flatMap((workload) => {
      const daemon = known.get(workloadKey(workload)) ?? daemonOf(view, workload);
      known.set(workloadKey(workload), daemon);
      return daemon;
    });
  };
}

/** Every node of a pool has them, as it has kube-proxy on GKE. */
export const staticPodsOn = (view: ClusterView, node: NodeRecord | undefined): PodRecord[] =>
  node ? view.load(node.name).pods.filter(({ mirror }) => mirror) : [];
