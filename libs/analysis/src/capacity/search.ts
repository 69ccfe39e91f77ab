// Chooses nodes to empty, and their order, such that every pod is proved to find a node.
import { objectKey, type ClusterView, type NodeRecord, type PodRecord } from '@bayplan/cluster';
import type { Work } from '@bayplan/common';
import { fitOf, type Fit, type SchedulerConfig } from '@bayplan/scheduler';
import { replacementFor } from '@bayplan/simulator';
import { FitProof } from '../fit-proof';
import { blocker, type Blocker } from './blockers';
import { isOnItsWayOut, podsToReplace } from './movable';
import { regularNodes } from './packing';
import { keptFor, MAY_LAND_ON_DOWN_NODE, MAY_NOT_FIT, whyNowhere } from './wording';

export interface Selection {
  /** In the order in which to drain them. */
  readonly nodes: readonly NodeRecord[];
  /** For each of the other candidates. Few are shown, so each is worked out when it is asked for. */
  readonly held: ReadonlyMap<NodeRecord, () => Blocker>;
}

/** Where the pod's replacement fits once the pod has gone. */
function fitOfReplacement(view: ClusterView, pod: PodRecord, config: SchedulerConfig): Fit {
  const state = view.fork();
  state.remove(pod);
  return fitOf(state, replacementFor(view, pod) ?? pod, config);
}

/**
 * Pods on nodes that are on their way out have first claim on the room, in any order. Where even that cannot be proved,
 * the plan must leave alone every node on which such a pod fits. Gives the pod for each of those nodes.
 */
function* reserve(view: ClusterView, proof: FitProof, open: readonly string[], config: SchedulerConfig) {
  const leaving = regularNodes(view).filter(isOnItsWayOut);
  yield* proof.allowFor(view.pendingPods());
  const reserved = new Map<string, PodRecord>();
  for (const pod of yield* proof.expect(leaving.flatMap((node) => podsToReplace(view, node)))) {
    for (const node of fitOfReplacement(view, pod, config).feasible(open)) reserved.set(node, pod);
    yield;
  }
  return reserved;
}

export function* selectNodes(
  view: ClusterView,
  candidates: readonly NodeRecord[],
  config: SchedulerConfig,
): Work<Selection> {
  const proof = new FitProof(view, config);
  const staying = new Set(regularNodes(view).flatMap((node) => (isOnItsWayOut(node) ? [] : node.name)));
  const reserved = yield* reserve(view, proof, [...staying], config);
  const neededBy = (pod: PodRecord) => blocker(pod, 'needed-by-cordoned', keptFor(pod));

  function blockerFor(node: NodeRecord, pod: PodRecord): Blocker {
    const home = view.node(pod.node ?? '');
    if (home && isOnItsWayOut(home)) return neededBy(pod);
    if (home !== node) {
      return blocker(
        undefined,
        'receives-pods',
        `Its room is needed for the pods of other nodes, such as ${objectKey(pod)}.`,
      );
    }
    const others = [...staying].filter((name) => name !== node.name);
    const fit = fitOfReplacement(view, pod, config);
    return fit.first(others)
      ? blocker(pod, 'may-not-fit', MAY_NOT_FIT)
      : blocker(pod, 'fits-nowhere', whyNowhere(fit, others));
  }

  function standingReason(node: NodeRecord, pods: readonly PodRecord[]): Blocker | undefined {
    for (const [name, pod] of reserved) {
      if (name === node.name || pods.some((own) => proof.couldUse(own, name))) return neededBy(pod);
    }
    const tolerant = pods.find((pod) => proof.mayLandOnDownNode(pod));
    return tolerant && blocker(tolerant, 'may-not-fit', MAY_LAND_ON_DOWN_NODE);
  }

  const nodes: NodeRecord[] = [];
  const held = new Map<NodeRecord, () => Blocker>();
  for (const [done, node] of candidates.entries()) {
    yield { doing: 'Choosing nodes to empty', done, total: candidates.length, unit: 'candidates' };
    const pods = podsToReplace(view, node);
    const reason = standingReason(node, pods);
    if (reason) {
      held.set(node, () => reason);
      continue;
    }
    const doubt = yield* proof.drain(node.name, pods, 'last');
    if (!doubt) nodes.push(node);
    // A pod with few places to go may still be sure of one if it moves before the others.
    else if (doubt.node === node.name && nodes.length > 0 && !(yield* proof.drain(node.name, pods, 'first')))
      nodes.unshift(node);
    else held.set(node, () => blockerFor(node, doubt));
    if (!held.has(node)) staying.delete(node.name);
  }
  return { nodes, held };
}
