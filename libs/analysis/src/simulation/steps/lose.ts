import {
  byName,
  counted,
  groupBy,
  isActive,
  isFinished,
  isTerminating,
  runningOn,
  toleratesTaint,
  zoneOf,
  type NodeRecord,
  type PodRecord,
  type Taint,
  type Work,
} from '@bayplan/cluster';
import { isReplaced, isStatefulPod, replacementFor } from '../../disruption';
import { terminating } from '../../rollout';
import { queueOrder, type Experiment } from '../experiment';
import { whyNotReplaced } from './not-replaced';

const UNREACHABLE = 'node.kubernetes.io/unreachable';
const EVICTING: Taint = { key: UNREACHABLE, effect: 'NoExecute' };

// The node lifecycle controller's defaults for a zone that is partly down.
const UNHEALTHY_ZONE_SHARE = 0.55;
const LARGE_ZONE_NODES = 50;

/** The node as the node lifecycle controller leaves it. */
export const unreachable = (node: NodeRecord): NodeRecord => ({
  ...node,
  ready: false,
  taints: [
    ...node.taints.filter(({ key }) => key !== UNREACHABLE),
    { key: UNREACHABLE, effect: 'NoSchedule' },
    EVICTING,
  ],
});

const isNeverEvicted = ({ spec }: PodRecord) => {
  const toleration = spec.tolerations?.find((candidate) => toleratesTaint(candidate, EVICTING));
  return toleration !== undefined && toleration.tolerationSeconds === undefined;
};

function noteSlowEvictions({ state, notes }: Experiment): void {
  for (const [zone, nodes] of groupBy(state.nodes(), (node) => zoneOf(node) ?? '')) {
    const down = nodes.filter(({ ready }) => !ready).length;
    if (down <= 2 || down === nodes.length || down / nodes.length < UNHEALTHY_ZONE_SHARE) continue;
    const effect =
      nodes.length > LARGE_ZONE_NODES ? 'slows evictions to one node in 100 seconds' : 'stops evicting pods';
    notes.add(
      `With ${down} of ${counted(nodes.length, 'node')} down${zone && ` in zone ${zone}`}, Kubernetes by default ${effect} ` +
        'there. The placements shown then wait until the lost nodes are deleted.',
    );
  }
}

/** Tells the pods that only the lost nodes' remains hold up from those that fit nowhere at all. */
function* tryWithoutRemains(
  experiment: Experiment,
  remains: readonly PodRecord[],
  held: readonly PodRecord[],
): Work<void> {
  const stranded = experiment.queued.filter(
    (pod) => !pod.refusal && (pod.spec.claims ?? pod.spec.affinity?.podAntiAffinity ?? pod.spec.affinity?.podAffinity),
  );
  if (held.length + stranded.length === 0) return;
  const later = experiment.state.fork();
  for (const pod of remains) later.remove(pod);
  const place = (pod: PodRecord) => {
    const landing = experiment.land(later, pod);
    const to = landing.outcome === 'fits' ? landing.best.find(({ ready }) => ready)?.name : undefined;
    if (to !== undefined) later.put(runningOn(pod, to));
    return { to, refusal: landing.outcome === 'refused' ? landing.message : undefined };
  };
  for (const pod of held.toSorted(queueOrder)) {
    const why = isStatefulPod(pod)
      ? 'A StatefulSet does not replace a pod on an unreachable node until the node is deleted.'
      : 'It tolerates an unreachable node for ever, so it is not replaced until the node is deleted.';
    const replacement = replacementFor(experiment.state, pod);
    const { to, refusal } = replacement ? place(replacement) : {};
    const reason = refusal ? `${why} Even then it fits nowhere: ${refusal}` : why;
    experiment.record(pod, { outcome: 'waiting', displaced: true, to, reason });
    yield;
  }
  for (const pod of stranded.sort(queueOrder)) {
    const { to } = place(pod);
    const reason = 'A pod that stays Terminating on a lost node keeps it out, until that node is deleted.';
    if (to !== undefined) experiment.record(pod, { outcome: 'waiting', to, reason });
    yield;
  }
}

/** The nodes stay, tainted, and their evicted pods stay Terminating, since no kubelet confirms their end. */
export function* loseNodes(experiment: Experiment, nodes: readonly NodeRecord[]): Work<void> {
  const { state } = experiment;
  for (const node of nodes) {
    state.put(unreachable(node));
    experiment.changedNodes.set(node.name, 'lost');
  }
  const remains: PodRecord[] = [];
  const held: PodRecord[] = [];
  for (const node of nodes) {
    for (const pod of [...state.podsOn(node.name)].sort(byName)) {
      if (isFinished(pod)) continue;
      remains.push(pod);
      if (!isReplaced(pod)) {
        if (isActive(pod)) experiment.record(pod, { outcome: 'removed', reason: whyNotReplaced(pod) });
      } else if (isStatefulPod(pod) || (isActive(pod) && isNeverEvicted(pod))) {
        held.push(pod);
        experiment.record(pod, { outcome: 'waiting', displaced: true });
      } else if (!isTerminating(pod)) {
        experiment.replace(pod);
        state.put(terminating(pod));
      }
    }
    yield;
  }
  experiment.measureLowPoint();
  yield* experiment.settle();
  yield* tryWithoutRemains(experiment, remains, held);
  experiment.notes.add(
    'Lost nodes stay in the cluster, tainted, and still count as spread domains. ' +
      'Their pods are replaced when their toleration runs out, after five minutes by default.',
  );
  noteSlowEvictions(experiment);
}
