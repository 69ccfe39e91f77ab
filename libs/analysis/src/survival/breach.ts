// Finds the one change, among those between two checks, after which a workload no longer met an objective.
import {
  isActive,
  isController,
  objectKey,
  podRequests,
  sameWorkload,
  toResources,
  type ClusterRecord,
  type ClusterView,
  type NodeRecord,
  type NumberedChange,
  type PodRecord,
} from '@bayplan/cluster';
import { sameContent, type Work } from '@bayplan/common';
import { formatCpuAndMemory, formatTime } from '@bayplan/format';
import type { SchedulerConfig } from '@bayplan/scheduler';
import { lossKey, type Casualty, type LostDomain, type Miss } from '../findings';
import { basisOf, nodesToLose, zonesToLose } from '../simulation';
import { loseDomain } from './casualties';
import { isSureMiss, names, servesNow } from './objectives';

/** Enough to bisect a few thousand changes, for a few different causes. */
const MAX_SIMULATIONS = 40;

function describePod(before: PodRecord | undefined, after: PodRecord | undefined, pod: PodRecord): string {
  const name = `the pod ${objectKey(pod)}`;
  const where = pod.node ? ` on ${pod.node}` : '';
  if (!after || (!isActive(after) && before && isActive(before))) return `${name}${where} was removed`;
  if (before?.ready && !after.ready) return `${name}${where} stopped being Ready`;
  const asking = `${name}, which requests ${formatCpuAndMemory(toResources(podRequests(after.spec)))},`;
  if (!before?.node && after.node) return `${asking} was placed${where}`;
  if (!before) return `${asking} was created`;
  if (!sameContent(podRequests(before.spec), podRequests(after.spec))) return `${asking} was resized${where}`;
  return `${name}${where} ${after.ready && !before.ready ? 'became Ready' : 'changed'}`;
}

function describeNode(before: NodeRecord, after: NodeRecord): string {
  if (before.ready !== after.ready) return after.ready ? 'became Ready' : 'stopped being Ready';
  if (before.cordoned !== after.cordoned) return after.cordoned ? 'was cordoned' : 'was uncordoned';
  const taint = after.taints.find((added) => !before.taints.some(({ key }) => key === added.key));
  if (taint) return `got the taint ${taint.key}`;
  return sameContent(before.labels, after.labels) ? 'changed' : 'got other labels';
}

function describeUpdate(before: ClusterRecord, after: ClusterRecord): string {
  if (before.kind === 'Node' && after.kind === 'Node') return describeNode(before, after);
  if (!isController(before) || !isController(after)) return 'changed';
  if (before.replicas !== after.replicas) return `was scaled from ${before.replicas} to ${after.replicas}`;
  return sameContent(before.template, after.template) ? 'changed' : 'got a new pod template';
}

/** A volume is often named after its claim, and has no namespace to say whose that is. */
const nameOf = (record: ClusterRecord) =>
  record.kind === 'PersistentVolume'
    ? 'a PersistentVolume'
    : `the ${record.kind === 'Node' ? 'node' : record.kind} ${objectKey(record)}`;

function describeChange({ before, after, time, inferred }: NumberedChange): string {
  const record = after ?? before;
  const what =
    record.kind === 'Pod'
      ? describePod(before as PodRecord | undefined, after as PodRecord | undefined, record)
      : `${nameOf(record)} ${!after ? 'was deleted' : before ? describeUpdate(before, after) : 'was created'}`;
  const when = formatTime(time).replace(/\.\d+Z$/, 'Z');
  return inferred
    ? `It broke while Bayplan was not watching, before ${when}: ${what}.`
    : `It broke at ${when}, when ${what}.`;
}

/** The cluster after each number of changes, and what each loss does to it there. */
class Replay {
  readonly #casualties = new Map<string, readonly Casualty[]>();

  constructor(
    private readonly start: ClusterView,
    private readonly changes: readonly NumberedChange[],
    private readonly scheduler: SchedulerConfig,
    private readonly misses: readonly Miss[],
  ) {}

  get isSpent(): boolean {
    return this.#casualties.size >= MAX_SIMULATIONS;
  }

  *isMissedAfter(count: number, { objective, workload, casualties: [worst] }: Miss): Work<boolean> {
    const view = this.start.fork();
    for (const { before, after } of this.changes.slice(0, count)) {
      if (after) view.put(after);
      else view.remove(before);
      yield;
    }
    const exists = view.podsOf(workload).size + view.controllersOf(workload).size > 0;
    if (!exists || !names(view, objective, workload)) return false;
    if (!servesNow(view, workload)) return true;
    const casualties = worst ? yield* this.#casualtiesOf(count, view, worst.domain) : [];
    return casualties.some((casualty) => sameWorkload(casualty.workload, workload) && isSureMiss(casualty));
  }

  *#casualtiesOf(count: number, view: ClusterView, domain: LostDomain): Work<readonly Casualty[]> {
    const key = `${count} ${lossKey(domain)}`;
    const known = this.#casualties.get(key);
    const exists = (domain.type === 'zone' ? zonesToLose : nodesToLose)(view).some(({ name }) => name === domain.name);
    if (known || !exists) return known ?? [];
    const { aftermaths } = yield* loseDomain(yield* basisOf(view, this.scheduler), domain, (workload) =>
      this.misses.some((miss) => sameWorkload(miss.workload, workload)),
    );
    const casualties = aftermaths.map(({ casualty }) => casualty);
    this.#casualties.set(key, casualties);
    return casualties;
  }
}

/** Each miss holds after all the changes, and did not before them. One that is left out could not be traced. */
export function* breachesOf(
  start: ClusterView,
  changes: readonly NumberedChange[],
  misses: readonly Miss[],
  scheduler: SchedulerConfig,
): Work<Map<Miss, string>> {
  const [replay, breaches] = [new Replay(start, changes, scheduler, misses), new Map<Miss, string>()];
  for (const miss of misses) {
    let [held, missed] = [0, changes.length];
    while (missed - held > 1 && !replay.isSpent) {
      const middle = Math.floor((held + missed) / 2);
      if (yield* replay.isMissedAfter(middle, miss)) missed = middle;
      else held = middle;
    }
    const change = changes[held];
    if (!change || missed - held > 1 || replay.isSpent) continue;
    // Time alone, or a tie, may be what differs between two checks, so both sides of the change are tried.
    const isProved = !(yield* replay.isMissedAfter(held, miss)) && (yield* replay.isMissedAfter(missed, miss));
    if (isProved) breaches.set(miss, describeChange(change));
  }
  return breaches;
}
