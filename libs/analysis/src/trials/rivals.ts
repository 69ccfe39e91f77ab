import { podRequests, priorityOf, type ClusterView, type NodeRecord, type PodRecord } from '@bayplan/cluster';
import { groupBy, memoise } from '@bayplan/common';
import { fitOf } from '@bayplan/scheduler';
import { launchesIn, type SimulationEvent } from '@bayplan/simulator';
import { editOfType, type Change } from '../edits';
import type { FixSubject } from './subject';

// Room that a fix brings or frees is not kept for the workload that it was meant for.

/** Each sort costs a pass over all nodes whenever room comes free, and this many take whatever there is. */
const MAX_SORTS = 50;

/** The other pods that wait for a node, in groups of the same spec. One of lower priority comes after, or is preempted. */
const waitingBeside = memoise((subject: FixSubject): PodRecord[][] => {
  const { view, template } = subject;
  const priority = template ? priorityOf(template) : 0;
  const others = [...view.pendingPods()].filter(
    (pod) => pod.refusal && priorityOf(pod) >= priority && !subject.owns(pod),
  );
  return [...groupBy(others, ({ spec }) => spec).values()];
});

/** A pod that the real scheduler refuses for a reason that is not modelled would stay Pending. */
const fitsNowhere = memoise((subject: FixSubject) =>
  memoise((pod: PodRecord) => fitOf(subject.view, pod, subject.context.scheduler).first() === undefined),
);

function nodesWithNewRoom({ view }: FixSubject, { edits }: Change): NodeRecord[] {
  return edits.flatMap((edit) => {
    if (edit.type === 'uncordon' || edit.type === 'mend-nodes') return edit.nodes;
    if (edit.type === 'add-nodes') return edit.like;
    return (edit.type === 'move-pods' && view.node(edit.node)) || [];
  });
}

function isLargeEnough({ allocatable }: NodeRecord, { spec }: PodRecord): boolean {
  const requests = podRequests(spec);
  for (const resource in requests) if ((requests[resource] ?? 0) > (allocatable[resource] ?? 0)) return false;
  return true;
}

/** Those that would fit where the subject's pods now are. */
const waitingForItsRoom = memoise((subject: FixSubject): Set<PodRecord[]> => {
  const own = waitingBeside(subject).length > 0 ? subject.podsIn(subject.view) : [];
  const nodes = [...new Set(own.flatMap(({ node }) => subject.view.node(node ?? '') ?? []))];
  if (nodes.length === 0) return new Set();
  // Most wait because they are too large for any node, and then thousands of pods need not be removed.
  const without = memoise((view: ClusterView) => {
    const fork = view.fork();
    for (const pod of own) fork.remove(pod);
    return fork;
  });
  const fitsThere = ([pod]: PodRecord[]) => {
    const large = pod ? nodes.filter((node) => isLargeEnough(node, pod)).map(({ name }) => name) : [];
    return (
      pod && large.length > 0 && fitOf(without(subject.view), pod, subject.context.scheduler).first(large) !== undefined
    );
  };
  return new Set(waitingBeside(subject).filter(fitsThere));
});

/** The Pending pods of others that may get to the room first. */
export function rivalsFor(subject: FixSubject, change: Change): PodRecord[] {
  const nodes = nodesWithNewRoom(subject, change);
  const sorts: PodRecord[][] = [];
  for (const alike of waitingBeside(subject)) {
    const [pod] = alike;
    if (!pod || sorts.length === MAX_SORTS) break;
    const mayGain = nodes.some((node) => isLargeEnough(node, pod)) || waitingForItsRoom(subject).has(alike);
    if (mayGain && fitsNowhere(subject)(pod)) sorts.push(alike);
  }
  return sorts.flat();
}

/** The nodes on which the change brings or frees room. A rival that preempts elsewhere, or gets a node of its own, owes it nothing. */
export function roomOf(subject: FixSubject, change: Change, events: readonly SimulationEvent[]) {
  const launched = launchesIn(events).map(({ node }) => node.name);
  const added = events.flatMap((event) => (event.type === 'node-added' && !event.launch ? event.node.name : []));
  const freed = events.flatMap((event) => (event.type === 'deleted' && event.pod.node) || []);
  const opened = nodesWithNewRoom(subject, {
    ...change,
    edits: change.edits.filter(({ type }) => type !== 'add-nodes'),
  });
  return new Set<string | undefined>([
    ...added,
    ...freed,
    ...opened.map(({ name }) => name),
    ...(editOfType(change, 'raise-limits') ? launched : []),
  ]);
}
