import {
  isActive,
  partSharer,
  shareParts,
  subjectOf,
  workloadKey,
  type ClusterView,
  type NumberedChange,
  type Past,
  type PlacementEvent,
  type PodChangeSearch,
  type PodMove,
  type PodRecord,
  type WorkloadRef,
} from '@bayplan/cluster';
import { forEachInSlices, Slices } from '@bayplan/slices';
import { DatabaseError } from './database/errors';
import type { Search } from './search/search-store';
import type { Numbered } from './events/entry';
import { REMOVAL_TYPES } from './events/removals';
import type { HistoryReader } from './reader';

const MAX_EVENTS = 20;

const nameOf = ({ namespace, name, uid }: PodRecord) => ({ namespace, name, uid });

function podOf(entry: Numbered): PodRecord | undefined {
  const subject = entry.type === 'change' ? shareParts(subjectOf(entry)) : undefined;
  return subject?.kind === 'Pod' ? subject : undefined;
}

function moveOf(entry: Numbered): PodMove | undefined {
  if (entry.type !== 'change' || entry.inferred || entry.before?.kind !== 'Pod') return undefined;
  const { before, seq, time, removal } = entry;
  const pod = podOf(entry);
  if (!pod?.node) return undefined;
  if (!before.node) return { type: 'bound', seq, time, pod };
  return isActive(before) && !(entry.after && isActive(pod)) ? { type: 'removed', seq, time, pod, removal } : undefined;
}

/** The live view is still analysed while the database is down; its past is then unknown. */
function unknownIfDown(error: unknown): undefined {
  if (error instanceof DatabaseError) return undefined;
  throw error;
}

/** What led up to a view: the live one, or that of the instant `until`. */
export class RecordedPast implements Past {
  readonly #reader: HistoryReader;
  readonly #view: ClusterView;
  readonly #until: number | undefined;

  constructor(reader: HistoryReader, view: ClusterView, until?: number) {
    this.#reader = reader;
    this.#view = view;
    this.#until = until;
  }

  async lastSeen({ namespace, name, uid }: { namespace: string; name: string; uid?: string }) {
    const live = this.#view.get('Pod', namespace, name);
    if (live && (!uid || live.uid === uid)) return live;
    const pod = { namespace, name, uid };
    const entries = await this.#newest({ pod, types: ['pod-deleted'], limit: 1 });
    return entries.map(podOf)[0];
  }

  async asCreated({ namespace, name, uid }: PodRecord): Promise<PodRecord | undefined> {
    const [entry] = await this.#newest({ pod: { namespace, name, uid }, types: ['pod-created'], limit: 1 });
    return entry?.type === 'change' && !entry.inferred ? podOf(entry) : undefined;
  }

  async bindingOf({ namespace, name, uid }: PodRecord): Promise<PodMove | undefined> {
    const pod = { namespace, name, uid };
    const entries = await this.#newest({ pod, types: ['pod-bound'], limit: 1 });
    return entries.map(moveOf)[0];
  }

  async movesOf(workload: WorkloadRef, limit: number): Promise<PodMove[]> {
    const types = ['pod-bound', ...REMOVAL_TYPES] as const;
    // A removal is up to three of these entries.
    const entries = await this.#newest({
      workload: workloadKey(workload),
      types,
      limit: limit * 3,
    });
    const moves = entries.filter(moveOf).slice(0, limit).reverse();
    const attributed = await this.#reader.attributed(moves).catch(unknownIfDown);
    return (attributed ?? []).flatMap((entry) => moveOf(entry) ?? []);
  }

  async podChanges(search: PodChangeSearch) {
    const { types, pod, workload, node, fromSeq, toSeq, fromTime, toTime, newestFirst = false, limit } = search;
    const [startSeq, endSeq] = newestFirst ? [toSeq, fromSeq] : [fromSeq, toSeq];
    const subjects = { pod: pod && nameOf(pod), workload: workload && workloadKey(workload), node };
    const entries = await this.#find({
      types,
      ...subjects,
      startSeq,
      endSeq,
      from: fromTime,
      to: toTime,
      newestFirst,
      limit,
    });
    const [changes, shared] = [[] as NumberedChange<PodRecord>[], partSharer()];
    // Only changes to pods are of these types.
    await forEachInSlices(entries as NumberedChange<PodRecord>[], new Slices('asked'), (entry) => {
      const { seq, time, inferred } = entry;
      const [before, after] = [entry.before && shared(entry.before), entry.after && shared(entry.after)];
      changes.push({ seq, time, inferred, before, after } as NumberedChange<PodRecord>);
    });
    return changes;
  }

  async eventsOf(pod: PodRecord): Promise<PlacementEvent[]> {
    const types = ['kubernetes-event'] as const;
    const entries = await this.#find({ pod: nameOf(pod), types, newestFirst: true, limit: MAX_EVENTS });
    return entries.flatMap((entry) => (entry.type === 'event' ? entry.event : []));
  }

  before(seq: number, signal?: AbortSignal): Promise<ClusterView | undefined> {
    return this.#reader.before(seq, signal).catch(unknownIfDown);
  }

  #newest(search: Omit<Search, 'newestFirst'>): Promise<Numbered[]> {
    return this.#find({ ...search, newestFirst: true, to: this.#until });
  }

  async #find(search: Search): Promise<Numbered[]> {
    return (await this.#reader.find(search).catch(unknownIfDown))?.entries ?? [];
  }
}
