import {
  CONTROLLER_KINDS,
  fieldAligner,
  isFinished,
  isTerminating,
  objectKey,
  subjectOf,
  workloadKey,
  type ClusterView,
  type ControllerRecord,
  type Kind,
  type NodeRecord,
  type PodRecord,
  type RecordsByKind,
  type Transition,
  type WorkloadRef,
} from '@bayplan/cluster';
import { byName, EVERY_NAMESPACE, sameContent, type NamespaceSet, type Work } from '@bayplan/common';
import { listed } from '@bayplan/format';
import { listAmong } from '../inventory';

const RECORDS_PER_STEP = 128;

export interface Difference {
  readonly change: 'added' | 'removed' | 'moved' | 'changed';
  readonly kind: string;
  readonly namespace: string | null;
  readonly name: string;
  readonly workload: WorkloadRef | null;
  /** Of the pod that was on `fromNode`, which `name` replaced or is. */
  readonly fromName: string | null;
  readonly fromNode: string | null;
  /** Set where that pod has left its node. */
  readonly fromUid?: string | undefined;
  readonly toNode: string | null;
  readonly message: string;
}

function* transitionsOf<K extends Kind>(
  kind: K,
  [from, to]: readonly [ClusterView, ClusterView],
  chosen: NamespaceSet,
): Work<Transition<RecordsByKind[K]>[]> {
  const found: Transition<RecordsByKind[K]>[] = [];
  const align = fieldAligner(kind, from.info, to.info);
  for (const [i, before] of listAmong(from, kind, chosen).entries()) {
    const after = to.get(kind, before.namespace, before.name);
    if (after?.uid !== before.uid) found.push({ before, after: undefined });
    else if (!sameContent(before, after)) found.push({ before: align(before, after), after });
    if (i % RECORDS_PER_STEP === 0) yield;
  }
  for (const [i, after] of listAmong(to, kind, chosen).entries()) {
    if (from.get(kind, after.namespace, after.name)?.uid !== after.uid) found.push({ before: undefined, after });
    if (i % RECORDS_PER_STEP === 0) yield;
  }
  return found;
}

const nodeChanges = (before: NodeRecord, after: NodeRecord) => [
  before.ready !== after.ready && (after.ready ? 'became Ready' : 'stopped being Ready'),
  before.cordoned !== after.cordoned && (after.cordoned ? 'was cordoned' : 'was uncordoned'),
  before.ready === after.ready &&
    before.cordoned === after.cordoned &&
    !sameContent(before.taints, after.taints) &&
    'has other taints',
  !sameContent(before.labels, after.labels) && 'has other labels',
  !sameContent(before.allocatable, after.allocatable) && 'has other allocatable resources',
];

/** What is wrong with a node, and is not among its changes. */
function nodeFaults({ before, after }: Transition<NodeRecord>): string {
  if (!after) return '';
  const faults = [
    !after.ready && !before?.ready && 'not Ready',
    after.cordoned && (before?.cordoned ?? true) && 'cordoned',
  ].filter((fault) => fault !== false);
  return faults.length > 0 ? `, and is ${before ? 'still ' : ''}${listed(faults)}` : '';
}

const workloadChanges = (before: ControllerRecord, after: ControllerRecord) => [
  before.replicas !== after.replicas && `was scaled from ${before.replicas ?? 0} to ${after.replicas ?? 0}`,
  !sameContent(before.template, after.template) && 'has a new template',
];

function differenceOf<R extends NodeRecord | ControllerRecord>(
  transition: Transition<R>,
  changesOf: (before: R, after: R) => (string | false)[],
  remark = '',
): Difference[] {
  const { before, after } = transition;
  const subject = subjectOf(transition);
  const { kind, namespace, name } = subject;
  const change = before && after ? 'changed' : after ? 'added' : 'removed';
  const what = before && after ? changesOf(before, after).filter((text) => text !== false) : [`was ${change}`];
  if (what.length === 0) return [];
  const workload = kind === 'Node' ? null : { namespace, kind, name };
  const message = `${kind} ${objectKey(subject)} ${listed(what)}${remark}`;
  const unplaced = { fromName: null, fromNode: null, toNode: null };
  return [{ change, kind, namespace: namespace || null, name, workload, ...unplaced, message }];
}

/** The pods of one workload, or a pod without one, that gave up or took a place. */
interface Turnover {
  readonly workload: WorkloadRef | null;
  readonly gone: PodRecord[];
  readonly come: PodRecord[];
  /** Those of `gone` whose records are still there. */
  readonly terminating: Set<PodRecord>;
}

function podMessage(gone: PodRecord | undefined, come: PodRecord | undefined): string {
  if (!come) return `went${gone?.node ? ` from ${gone.node}` : ' while pending'}`;
  const place = come.node ? `on ${come.node}` : 'and is pending';
  if (!gone) return `came ${place}`;
  if (gone.name !== come.name) return `on ${come.node} replaced ${gone.name} on ${gone.node}`;
  return `moved from ${gone.node} to ${come.node}`;
}

function podDifference(
  change: Difference['change'],
  workload: WorkloadRef | null,
  transition: Transition<PodRecord>,
  says = podMessage(transition.before, transition.after),
): Difference {
  const { namespace, name } = subjectOf(transition);
  const [fromNode, toNode] = [transition.before?.node ?? null, transition.after?.node ?? null];
  return {
    change,
    kind: 'Pod',
    namespace,
    name,
    workload,
    fromName: transition.before?.name ?? null,
    fromNode,
    fromUid: fromNode === null ? undefined : transition.before?.uid,
    toNode,
    message: `Pod ${namespace}/${name} ${says}`,
  };
}

/** A pod that was replaced on its own node has not moved, so those are paired off first. */
function turnoverDifferences({ workload, gone, come, terminating }: Turnover): Difference[] {
  const [left, arrived] = [new Set(gone.sort(byName)), new Set(come.sort(byName))];
  const found: Difference[] = [];
  const pairBy = (keyOf: (pod: PodRecord) => string) => {
    const waiting = new Map<string, PodRecord[]>();
    for (const pod of [...left].reverse().filter(({ node }) => node)) {
      if (!waiting.get(keyOf(pod))?.push(pod)) waiting.set(keyOf(pod), [pod]);
    }
    for (const after of arrived) {
      const before = after.node ? waiting.get(keyOf(after))?.pop() : undefined;
      if (!before) continue;
      left.delete(before);
      arrived.delete(after);
      const inPlace = `${before.name === after.name ? 'was recreated' : `replaced ${before.name}`} on ${after.node}`;
      const [change, says] = before.node === after.node ? (['changed', inPlace] as const) : (['moved'] as const);
      found.push(podDifference(change, workload, { before, after }, says));
    }
  };
  pairBy(({ name }) => name);
  // Each run of a Job is new work, and a DaemonSet's pod belongs to its node.
  if (workload?.kind !== 'Job' && workload?.kind !== 'CronJob') {
    pairBy(({ node }) => node ?? '');
    if (workload?.kind !== 'DaemonSet') pairBy(() => '');
  }
  return [
    ...found,
    ...[...left].map((before) => {
      const says = terminating.has(before) ? `is terminating on ${before.node}` : undefined;
      return podDifference('removed', workload, { before, after: undefined }, says);
    }),
    ...[...arrived].map((after) => podDifference('added', workload, { before: undefined, after })),
  ];
}

function* podDifferences(from: ClusterView, to: ClusterView, chosen: NamespaceSet): Work<Difference[]> {
  const found: Difference[][] = [];
  const turnovers = new Map<string, Turnover>();
  for (const transition of yield* transitionsOf('Pod', [from, to], chosen)) {
    const pod = subjectOf(transition);
    const workload = (transition.after ? to : from).workloadOf(pod) ?? null;
    // A finished pod holds no place.
    const [before, after] = [transition.before, transition.after].map((one) =>
      one && !isFinished(one) ? one : undefined,
    );
    // An evicted pod stays on a dead node, terminating, until the node is deleted.
    const isEvicted = before?.node && after && !isTerminating(before) && isTerminating(after);
    if (before && after && !isEvicted) {
      if (before.node !== after.node)
        found.push([podDifference('changed', workload, { before, after }, `was bound to ${after.node}`)]);
      continue;
    }
    const key = workload ? workloadKey(workload) : objectKey(pod);
    const turnover = turnovers.get(key) ?? { workload, gone: [], come: [], terminating: new Set() };
    turnovers.set(key, turnover);
    if (before) turnover.gone.push(before);
    if (isEvicted) turnover.terminating.add(before);
    else if (after) turnover.come.push(after);
    yield;
  }
  for (const turnover of turnovers.values()) {
    found.push(turnoverDifferences(turnover));
    yield;
  }
  return found.flat();
}

/** What moved, came and went between two states, in no particular order. With only some namespaces, nodes are left out. */
export function* differencesBetween(from: ClusterView, to: ClusterView, chosen = EVERY_NAMESPACE): Work<Difference[]> {
  const nodes = chosen.isAll ? yield* transitionsOf('Node', [from, to], chosen) : [];
  const found = [nodes.flatMap((transition) => differenceOf(transition, nodeChanges, nodeFaults(transition)))];
  for (const kind of CONTROLLER_KINDS) {
    // What could not be read on one side has neither come nor gone.
    if (!from.wasRead(kind) || !to.wasRead(kind)) continue;
    const workloads = (yield* transitionsOf(kind, [from, to], chosen)).filter((transition) => {
      const record = subjectOf(transition);
      return to.workloadOf(record)?.kind === record.kind;
    });
    found.push(workloads.flatMap((transition) => differenceOf(transition, workloadChanges)));
  }
  return [...found, yield* podDifferences(from, to, chosen)].flat();
}
