import { isFinished, isTerminating, type ClusterView } from '@bayplan/cluster';
import { EVERY_NAMESPACE, sumOf } from '@bayplan/common';
import { listAmong, takesWorkload, type ChosenNamespaces } from './namespaces';

function countPodsAmong(view: ClusterView, chosen: ChosenNamespaces) {
  const counts = { total: 0, onNodes: 0, pending: 0, finished: 0, other: 0 };
  for (const pod of listAmong(view, 'Pod', chosen)) {
    if (chosen.takes && !takesWorkload(chosen, view.workloadOf(pod) ?? pod)) continue;
    counts.total++;
    if (isFinished(pod)) counts.finished++;
    else if (pod.node === undefined) counts[isTerminating(pod) ? 'other' : 'pending']++;
    else counts[view.node(pod.node) ? 'onNodes' : 'other']++;
  }
  return counts;
}

/** Every pod is in one part, and `total` is what `kubectl get pods -A` lists. */
export function countPods(view: ClusterView, chosen = EVERY_NAMESPACE) {
  if (!chosen.isAll) return countPodsAmong(view, chosen);
  const total = view.count('Pod');
  const onNodes = sumOf(view.loads(), ({ pods }) => pods.length);
  const unbound = view.pendingPods();
  const pending = [...unbound].filter((pod) => !isTerminating(pod)).length;
  const finishedOnNodes = sumOf(view.nodes(), ({ name }) => view.podsOn(name).size) - onNodes;
  // Only a pod whose node is gone, or that finished without one, takes a pass over them all.
  const allFound = onNodes + finishedOnNodes + unbound.size === total;
  const finished = allFound ? finishedOnNodes : view.list('Pod').filter(isFinished).length;
  return { total, onNodes, pending, finished, other: total - onNodes - pending - finished };
}
