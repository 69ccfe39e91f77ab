import {
  podWithParts,
  share,
  shareParts,
  withoutPluginOutput,
  type ClusterRecord,
  type ObjectRef,
  type PodRecord,
} from '@bayplan/cluster';
import { sameContent } from '@bayplan/common';
import type { Entry, Numbered } from '../events/entry';

type Json = Record<string, unknown>;

/** Fields that siblings have in common. A document holds each distinct value once, and refers to it by position. */
const PART_FIELDS = ['labels', 'owner', 'spec'];

class Packer {
  readonly #byIdentity = new Map<unknown, number>();
  readonly #byContent = new Map<string, number>();

  pack(record: object): Json {
    const packed: Json = { ...record };
    for (const field of PART_FIELDS) if (packed[field]) packed[field] = this.#positionOf(packed[field]);
    if (Array.isArray(packed['images'])) packed['images'] = packed['images'].map((image) => this.#positionOf(image));
    return packed;
  }

  document(items: Json[]): string {
    return `{"parts":[${[...this.#byContent.keys()].join(',')}],"items":${JSON.stringify(items)}}`;
  }

  #positionOf(part: unknown): number {
    let position = this.#byIdentity.get(part);
    if (position !== undefined) return position;
    const content = JSON.stringify(part);
    position = this.#byContent.get(content) ?? this.#byContent.size;
    this.#byContent.set(content, position);
    this.#byIdentity.set(part, position);
    return position;
  }
}

function unpack(packed: Json, parts: readonly unknown[]): Json {
  for (const field of PART_FIELDS) {
    const position = packed[field];
    if (typeof position === 'number') packed[field] = parts[position];
  }
  if (Array.isArray(packed['images'])) packed['images'] = packed['images'].map((position: number) => parts[position]);
  return packed;
}

const parse = (text: string) => JSON.parse(text) as { parts: object[]; items: Json[] };

/** The fields of `before` that differ, with null for those that it lacks. */
function undoOf(before: object, after: object): Json {
  const [old, current] = [before as Json, after as Json];
  const undo: Json = {};
  for (const field in old) if (!sameContent(old[field], current[field])) undo[field] = old[field] ?? null;
  for (const field in current) if (!(field in old) && current[field] !== undefined) undo[field] = null;
  return undo;
}

function undone(after: Json, undo: Json): Json {
  const before = { ...after };
  for (const field in undo) before[field] = undo[field] ?? undefined;
  return before;
}

export function encodeEntries(entries: readonly Entry[]): string {
  const packer = new Packer();
  const items = entries.map((entry): Json => {
    if (entry.type !== 'change') return { ...entry, seq: undefined };
    const { before, after } = entry;
    const undo = before && packer.pack(after ? undoOf(before, after) : before);
    return { ...entry, seq: undefined, before: undo, after: after && packer.pack(after) };
  });
  return packer.document(items);
}

/** Its records need `shareParts` before they enter a state. */
export function decodeEntries(text: string, firstSeq: number): Numbered[] {
  const { parts, items } = parse(text);
  return items.map((item, index) => {
    const { before, after } = item as { before?: Json; after?: Json };
    if (after) unpack(after, parts);
    if (before) item['before'] = after ? undone(after, unpack(before, parts)) : unpack(before, parts);
    if (item['type'] === 'gap') item['reason'] = withoutPluginOutput(String(item['reason']));
    item['seq'] = firstSeq + index;
    return item as unknown as Numbered;
  });
}

/** A block's changes, for a replay: most are superseded, so a record is made only when it is asked for. */
export class StoredChanges {
  readonly #parts: readonly object[];
  readonly #items: readonly { readonly before?: Json; readonly after?: Json }[];

  constructor(text: string) {
    ({ parts: this.#parts, items: this.#items } = parse(text));
  }

  /** Of all entries, changes or not. */
  indexes(): Iterable<number> {
    return this.#items.keys();
  }

  /** Undefined where the entry is no change. */
  subjectAt(index: number): ObjectRef | undefined {
    const { before, after = before } = this.#items[index] ?? {};
    return after && ({ kind: after['kind'], namespace: after['namespace'], name: after['name'] } as ObjectRef);
  }

  /** Once for an entry. Undefined where the object did not exist then. Its parts are not shared. */
  recordAt(index: number, when: 'before' | 'after'): ClusterRecord | undefined {
    const { before, after } = this.#items[index] ?? {};
    const packed = when === 'after' ? after : before && after ? undone(after, before) : before;
    return packed && (unpack(packed, this.#parts) as unknown as ClusterRecord);
  }
}

export function encodeRecords(records: readonly ClusterRecord[]): string {
  const packer = new Packer();
  return packer.document(records.map((record) => packer.pack(record)));
}

/** Where `known` gives an equal record, that one takes its place. */
export function decodeRecords(
  text: string,
  known: (record: ClusterRecord) => ClusterRecord | undefined,
): ClusterRecord[] {
  const { parts, items } = parse(text);
  // Each distinct part is shared once, which is far cheaper than sharing them pod by pod.
  const shared = new Array<object | undefined>(parts.length);
  const partAt = <T>(position: unknown) =>
    (typeof position === 'number' ? (shared[position] ??= share(parts[position] ?? {})) : undefined) as T;
  return items.map((item) => {
    const record =
      item['kind'] === 'Pod'
        ? podWithParts(
            item as unknown as PodRecord,
            partAt(item['labels']),
            partAt(item['owner']),
            partAt(item['spec']),
          )
        : (unpack(item, parts) as unknown as ClusterRecord);
    return known(record) ?? (record.kind === 'Pod' ? record : shareParts(record));
  });
}
