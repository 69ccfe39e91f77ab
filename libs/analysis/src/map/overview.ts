import { isActive, objectKey, workloadKey, type ClusterView, type PodRecord } from '@bayplan/cluster';
import { byName, EVERY_NAMESPACE, groupBy } from '@bayplan/common';
import { formatTime } from '@bayplan/format';
import { countPods } from '../inventory';
import { upgradesOf } from '../upgrades';

const MAX_LISTED = 50;

const longestRefusedFirst = (a: PodRecord, b: PodRecord) =>
  Number(!a.refusal) - Number(!b.refusal) || (a.createdAt ?? 0) - (b.createdAt ?? 0) || byName(a, b);

function describePending(view: ClusterView, pods: readonly PodRecord[]) {
  const siblings = groupBy(pods.toSorted(longestRefusedFirst), (pod) => {
    const workload = view.workloadOf(pod);
    return workload ? workloadKey(workload) : objectKey(pod);
  });
  return [...siblings.values()].slice(0, MAX_LISTED).flatMap((alike) =>
    alike.slice(0, 1).map((pod) => ({
      namespace: pod.namespace,
      name: pod.name,
      alike: alike.length - 1,
      schedulerMessage: pod.refusal?.message ?? null,
      since: formatTime(pod.createdAt),
    })),
  );
}

/** The counts of nodes and pods, the upgrades, and the pods that wait. Only the chosen namespaces' pods count. */
export function overviewOf(view: ClusterView, chosen = EVERY_NAMESPACE) {
  const pending = [...view.pendingPods()].filter((pod) => chosen.has(pod.namespace) && isActive(pod));
  const nodes = view.nodes();
  return {
    nodes: {
      total: nodes.length,
      notReady: nodes.filter((node) => !node.ready).length,
      cordoned: nodes.filter((node) => node.cordoned).length,
    },
    pods: { ...countPods(view, chosen), pending: pending.length },
    pending: describePending(view, pending),
    upgrades: upgradesOf(view, chosen),
  };
}
