import { objectKey, subjectOf, type RemovalActor } from '@bayplan/cluster';
import { namesIn, namespacesFrom, type NamespaceLists } from '@bayplan/common';
import { Prisma, type PrismaClient } from '../generated/prisma/client';
import { readBlocks } from '../log/blocks';
import { decodeEntries } from '../log/codec';
import { firstSeqOf, lastSeqOf, pageOf, type Numbered } from '../events/entry';
import { extentOf, lastSeqAt } from '../log/log-store';
import { removedPodOf } from '../events/removals';
import { actorTopic, ATTRIBUTED_TOPIC, hashOf, subjectTopics, typeTopic } from '../log/topics';
import { eventTypesOf, subjectsOf, type EventType, type Subjects } from '../events/events';

const PAGES_PER_READ = 8;
const MAX_PAGES = 1000;
/** With more, a page that has an event of the right type is likely to have one of theirs. */
const MAX_NODES_TO_LOOK_UP = 64;
const MAX_NAMESPACES_TO_LOOK_UP = 256;

/** Every part that is given must hold. */
export interface Search extends Subjects {
  readonly types?: readonly EventType[] | undefined;
  /** What has no namespace is in none of them, unless `keepsNodes` is set. */
  readonly namespaces?: NamespaceLists | undefined;
  readonly keepsNodes?: boolean | undefined;
  /** Any of these. */
  readonly nodes?: readonly string[] | undefined;
  /** Each is in the NAMESPACE/NAME of what changed. The index does not help with these. */
  readonly words?: readonly string[] | undefined;
  readonly onlyRemovals?: boolean | undefined;
  /** Passes over the pages whose removals were all recorded as those of other actors. */
  readonly actors?: readonly RemovalActor[] | undefined;
  /** Both ends are included. */
  readonly from?: number | undefined;
  readonly to?: number | undefined;
  /** Where to start, in the direction of the search. It is included. */
  readonly startSeq?: number | undefined;
  /** Where to stop. It is included too. */
  readonly endSeq?: number | undefined;
  readonly maxPages?: number | undefined;
  readonly newestFirst: boolean;
  readonly limit: number;
}

export interface SearchResult {
  readonly entries: Numbered[];
  /** Where to go on. A search that reads too much stops early, perhaps with few entries or none. */
  readonly nextSeq: number | undefined;
}

function matcher(search: Search): (entry: Numbered) => boolean {
  const wanted = subjectTopics(search);
  const nodes = search.nodes && new Set<string | undefined>(search.nodes);
  const namespaces = namespacesFrom(search.namespaces ?? []);
  const isChosen = ({ namespace }: Subjects) =>
    namespace ? namespaces.has(namespace) : namespaces.isAll || search.keepsNodes === true;
  return (entry) => {
    if (search.onlyRemovals && !removedPodOf(entry)) return false;
    const subjects = subjectsOf(entry);
    const topics = subjectTopics(subjects);
    return (
      wanted.every((topic) => topics.includes(topic)) &&
      isChosen(subjects) &&
      (nodes?.has(subjects.node) ?? true) &&
      (search.words ?? []).every((word) => entry.type === 'change' && objectKey(subjectOf(entry)).includes(word)) &&
      (!search.pod?.uid || search.pod.uid === subjects.pod?.uid) &&
      eventTypesOf(entry).some((type) => !search.types || search.types.includes(type))
    );
  };
}

/** A page that holds a match has one of these topics. With none, any page may. */
function leadingTopics(search: Search): string[] {
  const nodes = search.nodes && search.nodes.length <= MAX_NODES_TO_LOOK_UP ? search.nodes : [];
  const topics = [search, ...nodes.map((node) => ({ node }))].flatMap((one) => subjectTopics(one).slice(0, 1));
  if (topics.length > 0 || search.keepsNodes) return topics;
  // The index has only hashes, and a pattern also matches namespaces that are long gone.
  const names = namesIn(namespacesFrom(search.namespaces ?? [])) ?? [];
  return names.length <= MAX_NAMESPACES_TO_LOOK_UP ? names.flatMap((namespace) => subjectTopics({ namespace })) : [];
}

export class SearchStore {
  readonly #prisma: PrismaClient;

  constructor(prisma: PrismaClient) {
    this.#prisma = prisma;
  }

  /** The entries that are events of the kind that is asked for. */
  async find(clusterId: number, search: Search): Promise<SearchResult> {
    const { newestFirst, limit, maxPages = MAX_PAGES } = search;
    const matches = matcher(search);
    const entries: Numbered[] = [];
    if (!search.keepsNodes && namesIn(namespacesFrom(search.namespaces ?? []))?.length === 0)
      return { entries, nextSeq: undefined };
    let [low, high] = await this.range(clusterId, search);
    for (let pagesRead = 0; low <= high;) {
      if (pagesRead >= maxPages) return { entries, nextSeq: newestFirst ? high : low };
      const wanted = Math.min(PAGES_PER_READ, limit - entries.length);
      const pages = await this.#pages(clusterId, search, pageOf(low), pageOf(high), wanted);
      const read = pages.length > 0 ? await this.#read(clusterId, pages, search.words) : [];
      for (const entry of newestFirst ? read.reverse() : read) {
        if (entry.seq < low || entry.seq > high || !matches(entry)) continue;
        if (entries.push(entry) < limit) continue;
        const nextSeq = entry.seq + (newestFirst ? -1 : 1);
        return { entries, nextSeq: nextSeq < low || nextSeq > high ? undefined : nextSeq };
      }
      if (pages.length < wanted) break;
      if (newestFirst) high = firstSeqOf(Math.min(...pages)) - 1;
      else low = lastSeqOf(Math.max(...pages)) + 1;
      pagesRead += pages.length;
    }
    return { entries, nextSeq: undefined };
  }

  /** For each, whether the log has an event of it. */
  async knows(clusterId: number, subjects: readonly Subjects[]): Promise<boolean[]> {
    const hashes = subjects.map((subject) => hashOf(subjectTopics(subject)[0] ?? ''));
    const rows = await this.#prisma.$queryRaw<{ wanted: bigint }[]>`
      SELECT wanted FROM unnest(${hashes}::bigint[]) AS wanted, LATERAL (
        SELECT FROM log_topics WHERE topic = wanted AND cluster_id = ${clusterId} LIMIT 1
      ) AS hit`;
    const known = new Set(rows.map(({ wanted }) => String(wanted)));
    return hashes.map((hash) => known.has(hash));
  }

  /** The first and the last entry that a search may give. */
  async range(clusterId: number, { from, to, startSeq, endSeq, newestFirst }: Search): Promise<[number, number]> {
    const extent = await extentOf(this.#prisma, clusterId);
    if (!extent) return [1, 0];
    const seqAt = async (time: number) => (await lastSeqAt(this.#prisma, clusterId, time)) ?? extent.prunedSeq;
    // The oldest page may begin before the oldest instant that is kept.
    const low = 1 + (await seqAt(Math.max(from ?? 0, extent.keptFrom) - 1));
    const high = to === undefined ? extent.lastSeq : await seqAt(to);
    const [first = low, last = high] = newestFirst ? [endSeq, startSeq] : [startSeq, endSeq];
    return [Math.max(low, first), Math.min(high, last)];
  }

  /** A block whose text lacks a word need not be parsed. */
  async #read(clusterId: number, pages: number[], words: readonly string[] = []): Promise<Numbered[]> {
    const parts = words.flatMap((word) => word.split('/'));
    return (await readBlocks(this.#prisma, clusterId, pages))
      .filter(({ text }) => parts.every((part) => text.includes(part)))
      .flatMap(({ text, firstSeq }) => decodeEntries(text, firstSeq));
  }

  /** The next pages that may hold a match. */
  async #pages(clusterId: number, search: Search, low: number, high: number, limit: number): Promise<number[]> {
    const types = search.types?.map((type) => hashOf(typeTopic(type)));
    const subjects = leadingTopics(search);
    const leading = subjects.length > 0 ? subjects.map(hashOf) : types;
    if (!leading) {
      const length = Math.min(limit, high - low + 1);
      return Array.from({ length }, (_, index) => (search.newestFirst ? high - index : low + index));
    }
    const order = search.newestFirst ? Prisma.sql`DESC` : Prisma.sql`ASC`;
    // OFFSET keeps this a look-up for each page, whatever the planner guesses of a topic's frequency.
    const hasAny = (topics: readonly string[]) => Prisma.sql`EXISTS (
      SELECT FROM log_topics WHERE topic = ANY(${topics}::bigint[]) AND cluster_id = ${clusterId} AND page = hit.page
      OFFSET 0)`;
    // Removals that were found in a gap are not attributed until they are read.
    const actors = search.actors && [...search.actors.map(actorTopic), typeTopic('gap-ended')].map(hashOf);
    const hasActor = actors && Prisma.sql`AND (${hasAny(actors)} OR NOT ${hasAny([hashOf(ATTRIBUTED_TOPIC)])})`;
    const rows = await this.#prisma.$queryRaw<{ page: number }[]>`
      SELECT DISTINCT page FROM unnest(${leading}::bigint[]) AS wanted, LATERAL (
        SELECT page FROM log_topics AS hit
        WHERE topic = wanted AND cluster_id = ${clusterId} AND page BETWEEN ${low} AND ${high}
          ${subjects.length > 0 && types ? Prisma.sql`AND ${hasAny(types)}` : Prisma.empty}
          ${hasActor ?? Prisma.empty}
        ORDER BY page ${order} LIMIT ${limit}
      ) AS pages ORDER BY page ${order} LIMIT ${limit}`;
    return rows.map(({ page }) => page);
  }
}
