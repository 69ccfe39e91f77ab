import { Prisma, type PrismaClient } from '../generated/prisma/client';
import { readEntries } from '../log/blocks';
import { firstSeqOf, lastSeqOf, pageOf, type Numbered } from '../log/entry';
import { extentOf, lastSeqAt } from '../log/log-store';
import { hashOf, subjectTopics, typeTopic } from '../log/topics';
import { eventTypesOf, subjectsOf, type EventType, type Subjects } from './events';

const PAGES_PER_READ = 8;
const MOST_PAGES = 1000;

/** Every part that is given must hold. */
export interface Search extends Subjects {
  readonly types?: readonly EventType[] | undefined;
  /** Both ends are included. */
  readonly from?: number | undefined;
  readonly to?: number | undefined;
  /** Where to start, in the direction of the search. It is included. */
  readonly startSeq?: number | undefined;
  readonly newestFirst: boolean;
  readonly limit: number;
}

export interface Found {
  readonly entries: Numbered[];
  /** Where to go on. A search that reads too much stops early, perhaps with few entries or none. */
  readonly nextSeq: number | undefined;
}

function matcher(search: Search): (entry: Numbered) => boolean {
  const wanted = subjectTopics(search);
  return (entry) => {
    const subjects = subjectsOf(entry);
    const topics = subjectTopics(subjects);
    return (
      wanted.every((topic) => topics.includes(topic)) &&
      (!search.pod?.uid || search.pod.uid === subjects.pod?.uid) &&
      eventTypesOf(entry).some((type) => !search.types || search.types.includes(type))
    );
  };
}

export class SearchStore {
  readonly #prisma: PrismaClient;

  constructor(prisma: PrismaClient) {
    this.#prisma = prisma;
  }

  /** The entries that are events of the kind that is asked for. */
  async find(clusterId: number, search: Search): Promise<Found> {
    const { newestFirst, limit } = search;
    const matches = matcher(search);
    const entries: Numbered[] = [];
    let [low, high] = await this.#range(clusterId, search);
    for (let pagesRead = 0; low <= high;) {
      if (pagesRead >= MOST_PAGES) return { entries, nextSeq: newestFirst ? high : low };
      const wanted = Math.min(PAGES_PER_READ, limit - entries.length);
      const pages = await this.#pages(clusterId, search, pageOf(low), pageOf(high), wanted);
      const read = pages.length > 0 ? await readEntries(this.#prisma, clusterId, pages) : [];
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

  async #range(clusterId: number, { from, to, startSeq, newestFirst }: Search): Promise<[number, number]> {
    const extent = await extentOf(this.#prisma, clusterId);
    if (!extent) return [1, 0];
    const seqAt = async (time: number) => (await lastSeqAt(this.#prisma, clusterId, time)) ?? extent.prunedSeq;
    // The oldest page may begin before the oldest instant that is kept.
    const low = 1 + (await seqAt(Math.max(from ?? 0, extent.keptFrom) - 1));
    const high = to === undefined ? extent.lastSeq : await seqAt(to);
    if (startSeq === undefined) return [low, high];
    return newestFirst ? [low, Math.min(high, startSeq)] : [Math.max(low, startSeq), high];
  }

  /** The next pages that may hold a match. */
  async #pages(clusterId: number, search: Search, low: number, high: number, limit: number): Promise<number[]> {
    const types = search.types?.map((type) => hashOf(typeTopic(type)));
    const [subject] = subjectTopics(search);
    const leading = subject ? [hashOf(subject)] : types;
    if (!leading) {
      const length = Math.min(limit, high - low + 1);
      return Array.from({ length }, (_, index) => (search.newestFirst ? high - index : low + index));
    }
    const order = search.newestFirst ? Prisma.sql`DESC` : Prisma.sql`ASC`;
    // OFFSET keeps this a look-up for each page, whatever the planner guesses of a topic's frequency.
    const hasType = Prisma.sql`AND EXISTS (
      SELECT FROM log_topics WHERE topic = ANY(${types}::bigint[]) AND cluster_id = ${clusterId} AND page = hit.page
      OFFSET 0)`;
    const rows = await this.#prisma.$queryRaw<{ page: number }[]>`
      SELECT DISTINCT page FROM unnest(${leading}::bigint[]) AS wanted, LATERAL (
        SELECT page FROM log_topics AS hit
        WHERE topic = wanted AND cluster_id = ${clusterId} AND page BETWEEN ${low} AND ${high}
          ${subject && types ? hasType : Prisma.empty}
        ORDER BY page ${order} LIMIT ${limit}
      ) AS pages ORDER BY page ${order} LIMIT ${limit}`;
    return rows.map(({ page }) => page);
  }
}
