import {
  autoscalingOf,
  classOf,
  hasAutoscaledPools,
  instanceTypeOf,
  isDaemonPod,
  poolOf,
  zoneOf,
  type ClusterView,
  type NodeRecord,
} from '@bayplan/cluster';
import { groupBy, type Work } from '@bayplan/common';
import type { Refusal } from '@bayplan/scheduler';
import { lastingTaints } from '@bayplan/simulator';
import { changeOf } from '../edits';
import { isCuredByNewNode } from '../findings';
import { extraPodsNeeded } from '../findings/surge';
import { FixSubject, rivalsFor, tryChange, type Success } from '../trials';
import type { PendingPod } from './lift-obstacles';

const MAX_KINDS = 3;
const MAX_ATTEMPTS = 6;
const MAX_NODES = 50;

/** One of each kind that a person could add more of, largest first. */
export function kindsToAdd(view: ClusterView, nodes: readonly NodeRecord[]): NodeRecord[] {
  const isSizedByHand = ({ name }: NodeRecord) => {
    const pool = hasAutoscaledPools(view) && autoscalingOf(view).poolOfNode.get(name);
    return !pool || (pool.source === 'node-pool' && pool.nodePool.replicas !== undefined);
  };
  const kinds = groupBy(
    nodes.filter((node) => classOf(node) === 'regular' && isSizedByHand(node)),
    (node) => [poolOf(node), zoneOf(node), instanceTypeOf(node), node.allocatable['cpu']].join(),
  );
  return [...kinds.values()]
    .flatMap((alike) => alike.slice(0, 1))
    .sort((a, b) => (b.allocatable['cpu'] ?? 0) - (a.allocatable['cpu'] ?? 0));
}

/**
 * One of each kind of node that would take the pod if it were new, largest first. A node that is not Ready shows
 * what a new one is like only while others are Ready: otherwise the fault is the cluster's, and a new one would share it.
 */
function modelsFor({ view }: FixSubject, { pod, misses }: PendingPod): NodeRecord[] {
  if (isDaemonPod(pod) || !view.nodes().some(({ ready }) => ready)) return [];
  const passes = (node: NodeRecord, refusal: Refusal) =>
    refusal.kind === 'cordoned' ||
    (refusal.kind === 'taint' && !lastingTaints(node).includes(refusal.taint)) ||
    isCuredByNewNode(view, node, refusal);
  const models = misses
    .filter(({ node, obstacles }) => obstacles.every((refusal) => passes(node, refusal)))
    .map(({ node }) => node);
  return kindsToAdd(view, models).slice(0, MAX_KINDS);
}

/** What the nodes so far have taken tells how many more are needed. Other Pending pods may fill the first ones. */
export function* moreNodes(subject: FixSubject, pending: PendingPod): Work<Success | undefined> {
  for (const like of modelsFor(subject, pending)) {
    let best: Success | undefined;
    for (let [attempt, count] = [0, 1]; attempt < MAX_ATTEMPTS && count <= MAX_NODES && !subject.isSpent; attempt++) {
      const change = changeOf(subject, [{ type: 'add-nodes', like, count }]);
      const trial = yield* tryChange(subject, change);
      // An update that needs several pods at once hangs until there is room for them all.
      const needsMore = trial.outcome === 'hangs' && count < extraPodsNeeded(subject.facts);
      if (trial.outcome !== 'works' && !best && (needsMore || rivalsFor(subject, change).length >= count)) {
        count += Math.ceil(count / 2);
        continue;
      }
      if (trial.outcome !== 'works' || trial.worst.extent >= (best?.worst.extent ?? Infinity)) break;
      best = trial;
      if (trial.worst.result === 'mended') break;
      count += Math.ceil((trial.worst.extent * count) / Math.max(1, trial.placed));
    }
    if (best) return best;
  }
  return undefined;
}
