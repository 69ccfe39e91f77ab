import {
  attributeRemoval,
  EVICTED_BY_API,
  isTestimony,
  type Attribution,
  type PlacementEvent,
  type PodRecord,
  type PodRemoval,
  type RemovalActor,
} from '@bayplan/cluster';
import { groupBy, type NamespaceLists } from '@bayplan/common';
import { inNamespaces } from '../database/in-namespaces';
import type { ChangeEntry, Numbered } from '../events/entry';
import type { Subjects } from '../events/events';
import { REMOVAL_TYPES, removalOf, removedPodOf } from '../events/removals';
import { Prisma, type PrismaClient } from '../generated/prisma/client';
import { readAttributions } from '../log/removal-rows';
import { SearchStore, type Search } from '../search/search-store';
import { TESTIMONY_WINDOW_MS } from './watch';

export interface RemovalSearch extends Subjects, Pick<Search, 'namespaces' | 'from' | 'to' | 'startSeq' | 'limit'> {
  readonly actors?: readonly RemovalActor[] | undefined;
}

export interface DisruptionCount {
  /** Its key. */
  readonly workload: string;
  readonly actor: RemovalActor;
  readonly count: number;
  readonly lastTime: number;
}

const MAX_PAGES = 200;
/** A search for an actor reads this many removals at a time, and gives a short page after so many rounds. */
const SIFTING = { size: 1000, rounds: 10 };
const MAX_EVENTS = 10_000;
const MAX_REMOVALS_COMPARED = 3000;

const NODE_STATE_TYPES = [
  'node-added',
  'node-ready',
  'node-not-ready',
  'node-cordoned',
  'node-uncordoned',
  'node-tainted',
  'node-untainted',
  'node-deleted',
] as const;

/** The actors that a removal may have been recorded with, before a later entry revised it. */
function firstTakenFor(actor: RemovalActor): RemovalActor[] {
  if (actor === 'controller') return [actor, 'deleted'];
  return ['deleted', 'kubelet', 'node-failure'].includes(actor) ? [actor] : [actor, 'eviction', 'drain'];
}

export class RemovalStore {
  readonly #prisma: PrismaClient;
  readonly #search: SearchStore;

  constructor(prisma: PrismaClient) {
    this.#prisma = prisma;
    this.#search = new SearchStore(prisma);
  }

  /** Newest first. A search that reads too much stops early, and says where to go on. */
  async find(clusterId: number, { actors, limit, ...search }: RemovalSearch) {
    const removals: PodRemoval[] = [];
    const sought = { types: REMOVAL_TYPES, onlyRemovals: true, actors: actors?.flatMap(firstTakenFor) };
    let nextSeq = search.startSeq;
    for (let round = 0; round < SIFTING.rounds; round++) {
      const size = round === 0 ? limit : SIFTING.size;
      const part = { ...sought, startSeq: nextSeq, limit: size, maxPages: MAX_PAGES };
      const found = await this.#search.find(clusterId, { ...search, ...part, newestFirst: true });
      for (const entry of await this.attributed(clusterId, found.entries)) {
        const removal = removalOf(entry);
        if (!removal || (actors && !actors.includes(removal.actor))) continue;
        if (removals.length === limit) return { removals, nextSeq: entry.seq };
        removals.push(removal);
      }
      nextSeq = found.nextSeq;
      if (nextSeq === undefined || removals.length === limit || found.entries.length < size) break;
    }
    return { removals, nextSeq };
  }

  /** By UID. It has every disruption, and the other removals if they are among the search's latest. */
  async ofPods(clusterId: number, uids: readonly string[], search: Omit<RemovalSearch, 'limit'>) {
    const found = await readAttributions(this.#prisma, clusterId, uids);
    const missing = new Set(uids.filter((uid) => !found.has(uid)));
    if (missing.size === 0) return found;
    const { removals } = await this.find(clusterId, { ...search, limit: MAX_REMOVALS_COMPARED });
    for (const removal of removals) if (missing.has(removal.pod.uid ?? '')) found.set(removal.pod.uid ?? '', removal);
    return found;
  }

  async countDisruptions(
    clusterId: number,
    from: number,
    to: number,
    namespaces?: NamespaceLists,
  ): Promise<DisruptionCount[]> {
    const rows = await this.#prisma.$queryRaw<DisruptionCount[]>`
      SELECT encode(disrupted_workload, 'hex') AS workload, actor, count(*)::int AS count,
             round(extract(epoch FROM max(time)) * 1000)::float8 AS "lastTime"
      FROM pod_removals
      WHERE cluster_id = ${clusterId} AND disrupted_workload IS NOT NULL
        AND ${inNamespaces(Prisma.sql`split_part(encode(disrupted_workload, 'escape'), '/', 1)`, namespaces)}
        AND time BETWEEN ${new Date(from).toISOString()}::text::timestamp AND ${new Date(to).toISOString()}::text::timestamp
      GROUP BY disrupted_workload, actor`;
    return rows.map((row) => ({ ...row, workload: Buffer.from(row.workload, 'hex').toString() }));
  }

  /** The same entries, where each that is a removal has its last attribution. */
  async attributed(clusterId: number, entries: readonly Numbered[]): Promise<Numbered[]> {
    const uids = entries.flatMap((entry) => removalOf(entry)?.pod.uid ?? []);
    const revised = await readAttributions(this.#prisma, clusterId, uids);
    const testimony = new Map<number, Map<string, PlacementEvent[]>>();
    const result: Numbered[] = [];
    for (const entry of entries) {
      const pod = removedPodOf(entry);
      if (!pod || entry.type !== 'change') result.push(entry);
      else if (entry.removal) result.push({ ...entry, removal: revised.get(pod.uid) ?? entry.removal });
      else result.push({ ...entry, removal: await this.#inHindsight(clusterId, entry, pod, testimony) });
    }
    return result;
  }

  /** For one that was found after a gap, or that release 0.1.0 recorded. Its controller's state is not known. */
  async #inHindsight(
    clusterId: number,
    { seq, time, inferred }: Numbered<ChangeEntry>,
    { uid, disruption, node: name }: PodRecord,
    testimony: Map<number, Map<string, PlacementEvent[]>>,
  ): Promise<Attribution> {
    const minute = time - (time % TESTIMONY_WINDOW_MS);
    if ((inferred || disruption === EVICTED_BY_API) && !testimony.has(minute)) {
      const range = { from: minute - TESTIMONY_WINDOW_MS, to: minute + 2 * TESTIMONY_WINDOW_MS, limit: MAX_EVENTS };
      const found = await this.#search.find(clusterId, { ...range, types: ['kubernetes-event'], newestFirst: false });
      const events = found.entries.flatMap((entry) => (entry.type === 'event' ? entry.event : [])).filter(isTestimony);
      testimony.set(
        minute,
        groupBy(events, ({ about }) => about.uid),
      );
    }
    const events = testimony.get(minute)?.get(uid) ?? [];
    if (inferred || !disruption) return attributeRemoval({ time, disruption, events: inferred ? events : [] });
    const search = { node: name, types: NODE_STATE_TYPES, startSeq: seq, newestFirst: true, limit: 1 };
    const [last] = (await this.#search.find(clusterId, search)).entries;
    const node = last?.type === 'change' ? (last.after ?? last.before) : undefined;
    return attributeRemoval({ time, disruption, events, node: node?.kind === 'Node' ? node : undefined });
  }
}
