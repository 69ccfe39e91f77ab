import {
  ADDED_FIELDS,
  AUTOSCALER_KINDS,
  clusterInfo,
  ClusterState,
  DESCRIPTORS,
  findDescriptor,
  kindsShownBy,
  LISTED_KINDS,
  normalise,
  objectKey,
  type ClusterRecord,
  type Fields,
  type ListedKind,
} from '@bayplan/cluster';
import { textAt } from '../json/paths';
import { UsageCollector } from '../metrics';
import type { ReadOptions, Snapshot } from '../source';
import { isOfKnownGroup, kindMeantBy, kindOfItems } from './infer-kind';
import { NewestTime } from './newest-time';
import { Pages } from './pages';
import { PodCensus } from './pod-census';
import { SavedEvents } from './saved-events';

interface Copy {
  readonly record: ClusterRecord;
  readonly resourceVersion: number;
  readonly deleted: boolean;
}

/** A total order, so that which copy counts does not depend on the order of the input. */
function isNewer(a: Copy, b: Copy): boolean {
  const difference =
    (a.record.createdAt ?? 0) - (b.record.createdAt ?? 0) ||
    a.resourceVersion - b.resourceVersion ||
    Number(a.deleted) - Number(b.deleted);
  return difference ? difference > 0 : JSON.stringify(a.record) > JSON.stringify(b.record);
}

/** What the files hold so far. */
export class Contents {
  readonly #options: ReadOptions;
  /** A kind is here once an object or a list of it has been seen. */
  readonly #copies = new Map<string, Map<string, Copy>>();
  readonly #events: SavedEvents;
  readonly #usage = new UsageCollector();
  readonly #census = new PodCensus();
  readonly #newest = new NewestTime();
  /** A dump has every field. A snapshot has only those that its writer read. */
  #addedFields = ADDED_FIELDS;
  #usageTime = 0;
  #objects = 0;
  readonly pages = new Pages();
  version: string | undefined;

  constructor(options: ReadOptions) {
    this.#options = options;
    this.#events = new SavedEvents(options.onEvent);
  }

  #copiesOf(kind: string): Map<string, Copy> {
    let copies = this.#copies.get(kind);
    if (!copies) this.#copies.set(kind, (copies = new Map<string, Copy>()));
    return copies;
  }

  addList(list: Fields): void {
    const kind = kindOfItems(list);
    // A list of ConfigMaps may be of any namespace.
    if (kind && !findDescriptor(kind)?.only && isOfKnownGroup(kind, textAt(list, 'apiVersion'))) this.#copiesOf(kind);
    this.#newest.add(list['takenAt']);
    this.#census.addList(list);
    // A snapshot says which kinds it has all of, since it may have none of some.
    const { listedKinds, addedFields } = list;
    if (!Array.isArray(listedKinds)) return;
    for (const listed of listedKinds) this.#copiesOf(String(listed));
    this.#addedFields = this.#addedFields.filter((field) => Array.isArray(addedFields) && addedFields.includes(field));
  }

  /** Returns the problem with an object that is odd. */
  addObject(kind: string, raw: Fields, deleted: boolean): string | undefined {
    if (++this.#objects % 1000 === 0) this.#options.progress?.(this.#objects);
    this.#newest.addObject(raw);
    if (kind === 'Event') return this.#events.add(raw);
    if (!isOfKnownGroup(kind, textAt(raw, 'apiVersion'))) return undefined;
    if (kind === 'NodeMetrics' || kind === 'PodMetrics') {
      this.#usage.add(kind, raw);
      this.#usageTime = Math.max(this.#usageTime, Date.parse(textAt(raw, 'timestamp') ?? '') || 0);
      return undefined;
    }
    const result = normalise(kind, raw);
    if (result.outcome === 'odd') return result.problem;
    if (result.outcome !== 'record') {
      const meant = findDescriptor(kind) ? undefined : kindMeantBy(kind);
      return meant && `an object of the kind ${JSON.stringify(kind)}, which should be spelled ${meant}`;
    }
    const { record } = result;
    if (record.kind === 'ConfigMap') this.#newest.raiseTo(record.status?.writtenAt ?? 0);
    const copy = { record, deleted, resourceVersion: Number(textAt(raw, 'metadata', 'resourceVersion')) || 0 };
    const [copies, key] = [this.#copiesOf(kind), objectKey(record)];
    const known = copies.get(key);
    if (known && !isNewer(copy, known)) return undefined;
    copies.set(key, copy);
    this.#census.add(record, raw, deleted);
    this.#options.onRecord?.(record, raw);
    return undefined;
  }

  snapshot(): Snapshot {
    const readKinds = LISTED_KINDS.filter((kind) => this.#copies.has(kind));
    const state = ClusterState.of([], this.#newest.time);
    for (const kind of LISTED_KINDS) {
      for (const { record, deleted } of this.#copies.get(kind)?.values() ?? []) if (!deleted) state.put(record);
    }
    const shown = new Set(state.nodes().flatMap(kindsShownBy));
    if (state.list('ReplicaSet').some(({ owner }) => owner?.kind === 'Rollout')) shown.add('Rollout');
    // Most clusters have none of a custom resource, so a file without it is nothing to tell the user about.
    const isMissed = (kind: ListedKind) =>
      shown.has(kind) || !(AUTOSCALER_KINDS.includes(kind) || DESCRIPTORS[kind].mayBeAbsent);
    const lacking = LISTED_KINDS.filter((kind) => !this.#copies.has(kind) && isMissed(kind));
    const info = clusterInfo(this.version, lacking, { readKinds, addedFields: this.#addedFields });
    state.put(info);
    const missingPods = this.#census.missingFrom(state);
    if (missingPods) state.put({ ...info, missingPods });
    return { state, usage: this.#usage.sample(this.#usageTime || Date.now()), events: this.#events.list() };
  }
}
