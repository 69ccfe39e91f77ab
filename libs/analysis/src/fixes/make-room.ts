import {
  hasSpread,
  isActive,
  isDaemonPod,
  priorityOf,
  requestedBy,
  type Container,
  type PodRecord,
} from '@bayplan/cluster';
import { byName, MEBIBYTE, sumOf } from '@bayplan/common';
import type { Refusal } from '@bayplan/scheduler';
import { evictionOf, isServing } from '@bayplan/simulator';
import { protectionOf, type Edit } from '../edits';
import { FixSubject } from '../trials';

// Ways to find room for a pod on a node that lacks it.

type Shortage = Refusal & { kind: 'resource' };

const MAX_MOVED = 3;
const LOWERABLE = ['cpu', 'memory', 'ephemeral-storage'];

/** Lowers the request that sets the pod's total: its own, or that of the container which asks for most. */
export function lowerRequest(
  subject: FixSubject,
  pod: PodRecord,
  { resource, asked, requested, allocatable }: Shortage,
): Edit | undefined {
  // Fewer devices are no lighter version of the same pod.
  if (!LOWERABLE.includes(resource)) return undefined;
  const { spec } = subject.draft;
  const requestOf = ({ requests }: Container) => requests[resource] ?? 0;
  const [largest] = [...spec.containers, ...(spec.initContainers ?? [])].sort((a, b) => requestOf(b) - requestOf(a));
  const container = spec.podRequests?.[resource] ? undefined : largest;
  const from = container ? requestOf(container) : (spec.podRequests?.[resource] ?? 0);
  const unit = resource === 'cpu' ? 1 : MEBIBYTE;
  const to = Math.floor((from - (asked + requested - allocatable)) / unit) * unit;
  const isOwnSpec = isActive(pod) && subject.facts.placement.revision?.pods.includes(pod) !== false;
  return to > 0 && isOwnSpec ? { type: 'lower-request', container: container?.name, resource, from, to } : undefined;
}

/** Moving one of the workload's own pods would only change which of them is Pending. */
export function isMovable(subject: FixSubject, pod: PodRecord): boolean {
  const { view } = subject;
  return (
    isActive(pod) &&
    hasSpread(pod) &&
    !subject.owns(pod) &&
    !protectionOf(pod) &&
    evictionOf(view, pod).outcome === 'allowed'
  );
}

/** The smallest pod that frees enough, or else the largest few. Pods with a Ready sibling on another node come first. */
export function moveOthers(
  subject: FixSubject,
  node: string,
  { resource, asked, requested, allocatable }: Shortage,
): Edit | undefined {
  const { view } = subject;
  const sizeOf = (pod: PodRecord) => requestedBy([pod], resource);
  const hasStandIn = (pod: PodRecord) => {
    const workload = view.workloadOf(pod);
    return workload && [...view.podsOf(workload)].some((other) => other.node !== node && isServing(view, other));
  };
  const movable = view
    .load(node)
    .pods.filter((pod) => sizeOf(pod) > 0 && isMovable(subject, pod))
    .sort((a, b) => sizeOf(b) - sizeOf(a) || byName(a, b));
  const lacking = asked + requested - allocatable;
  for (const choices of [movable.filter(hasStandIn), movable]) {
    const one = choices.findLast((pod) => sizeOf(pod) >= lacking);
    const few = Array.from({ length: MAX_MOVED }, (_, i) => choices.slice(0, i + 1)).find(
      (pods) => sumOf(pods, sizeOf) >= lacking,
    );
    const pods = one ? [one] : few;
    if (pods) return { type: 'move-pods', pods, node };
  }
  return undefined;
}

/** A DaemonSet's pod has only one node, so it should be the others that give way. */
export function outrankOthers({ view }: FixSubject, pod: PodRecord, node: string): Edit | undefined {
  if (!isDaemonPod(pod) || pod.spec.priorityClassName?.startsWith('system-')) return undefined;
  const toBeat = Math.max(priorityOf(pod), view.load(node).lowestPriority);
  const [own] = view
    .list('PriorityClass')
    .filter(({ name, value, neverPreempts }) => value > toBeat && !neverPreempts && !name.startsWith('system-'))
    .sort((a, b) => a.value - b.value || byName(a, b));
  return { type: 'set-priority-class', name: own?.name ?? 'system-node-critical' };
}
