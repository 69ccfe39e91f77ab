import { isEligible, selectsNode, templateHashOf, type PodRecord } from '@bayplan/cluster';
import { groupBy, sumOf } from '@bayplan/common';
import { changeOf } from '../edits';
import { FixSubject, IN_PLACE, type Candidate } from '../trials';
import { disturbanceOf, editsToLift, type PendingPod } from './lift-obstacles';
import type { Miss } from './nearness';
import { mending, ONE_REVISION, repairs } from './repairs';

// What is worth trying for a pod that fits nowhere. Nothing here decides what works: the trials do.

const MAX_OBSTACLES = 4;
const MAX_SORTS_OF_NODE = 8;
const MAX_NODES_CHANGED = 20;

/** Nodes that are blocked in the same way would give the same advice. */
const sortOf = ({ obstacles }: Miss) =>
  obstacles.map((refusal) => (refusal.kind === 'taint' ? refusal.taint.key : refusal.reason)).join();

/** An edit for one node is tried for that node alone, and then for all that are like it. */
function forAlike(candidate: Candidate, alike: readonly Miss[]): Candidate[] {
  const nodes = alike.slice(0, MAX_NODES_CHANGED).map(({ node }) => node);
  const forAll = candidate.map((edit) =>
    edit.type === 'uncordon' || edit.type === 'mend-nodes' ? { ...edit, nodes } : edit,
  );
  // One fault is usually behind nodes that are unwell alike.
  return candidate.some(({ type }) => type === 'mend-nodes') ? [forAll] : [candidate, forAll];
}

/** Each way to lift the first obstacle, with the mildest for each of the others. */
function liftingAll(subject: FixSubject, pod: PodRecord, { node, obstacles }: Miss): Candidate[] {
  if (obstacles.length > MAX_OBSTACLES) return [];
  const [first = [], ...others] = obstacles.map((refusal) =>
    editsToLift(subject, pod, node, refusal).filter((edit) => changeOf(subject, [edit]).edits.length > 0),
  );
  if (others.some((edits) => edits.length === 0)) return [];
  const rest = others.flatMap((edits) => edits.slice(0, 1));
  return first.map((edit) => [edit, ...rest]);
}

/** For a Deployment or an Argo Rollout that wants more replicas than its own rules have nodes for, while no node is down or on its way. */
function fewerReplicas(subject: FixSubject, { pod, misses, outlook }: PendingPod): Candidate[] {
  const { view, facts } = subject;
  const { controller, placement, refused } = facts;
  const to = placement.replicas.length;
  if (!controller || !templateHashOf(controller.kind) || controller.replicas !== to + refused.length) return [];
  if (to < 2 || facts.hasOldPods || subject.isAutoscaled || (outlook && outlook.answer !== 'none')) return [];
  if (view.nodes().some((node) => (!node.ready || node.cordoned) && selectsNode(pod.spec, node))) return [];
  const isHeldBySibling = ({ obstacles }: Miss) =>
    obstacles.some((refusal) => {
      const other =
        refusal.kind === 'host-port' ? refusal.holder : refusal.kind === 'pod-anti-affinity' && refusal.other;
      return other && subject.owns(other);
    });
  const isFull = misses.filter(({ node }) => isEligible(pod.spec, node)).every(isHeldBySibling);
  return isFull ? [[{ type: 'set-replicas', from: controller.replicas, to }]] : [];
}

/** A StatefulSet waits for a pod of an abandoned revision for ever, even once its template is mended. */
function stalePods({ facts: { controller, placement, refused } }: FixSubject): Candidate[] {
  const pods =
    controller?.kind === 'StatefulSet' ? refused.filter((pod) => !placement.revision?.pods.includes(pod)) : [];
  return pods.length > 0 ? [[{ type: 'delete-pods', pods }]] : [];
}

export const disturbanceOfAll = (edits: Candidate): number => sumOf(edits, disturbanceOf);

/** Groups of candidates, least disturbing first. Those in a group are variants of one idea, of which one is offered. */
export function ideasFor(subject: FixSubject, pending: PendingPod): Candidate[][] {
  const { pod, misses } = pending;
  const repaired = repairs(subject);
  const withRevision = (edits: Candidate): Candidate[] =>
    edits.some(({ type }) => type === 'honor' || type === 'soften' || type === 'set-min-domains')
      ? [edits, [...edits, ONE_REVISION]]
      : [edits];
  const sorts = [...groupBy(misses, sortOf).values()].slice(0, MAX_SORTS_OF_NODE);
  const lifting = sorts.flatMap((alike) =>
    alike
      .slice(0, 1)
      .flatMap((miss) => liftingAll(subject, pod, miss).map((edits) => forAlike(edits, alike).flatMap(withRevision))),
  );
  const others: Candidate[] = [
    ...stalePods(subject),
    ...(subject.facts.hasOldPods ? [[ONE_REVISION]] : []),
    ...fewerReplicas(subject, pending),
  ];
  const mends = repaired.length > 0 ? [mending(subject)] : [];
  const inPlace = subject.facts.hasOldPods ? [IN_PLACE.map((edit) => [edit])] : [];
  return [...mends, ...inPlace, ...others.map((edits) => [edits]), ...lifting].sort(
    ([a = []], [b = []]) => disturbanceOfAll(a) - disturbanceOfAll(b),
  );
}
