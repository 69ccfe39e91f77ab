import type { ClusterView } from '@bayplan/cluster';
import type { Numbered } from '../events/entry';
import { subjectTopics } from '../log/topics';
import { eventTypesOf, subjectsOf, type EventType, type Subjects } from '../events/events';
import { NODE_EVENTS } from '../events/node-events';
import { ARRIVALS, DEPARTURES, PodLocations } from './pod-locations';
import type { SearchResult, Search } from './search-store';

// The index does not say whose pods were on a node when it changed. That is worked out here, from the state at one end
// of the range and the pods' own entries, so it holds for a history of any age.

/** Beyond this many entries read, a search stops early and says where to go on. */
const MAX_ENTRIES_READ = 4000;
const MAX_INFERRED_ARRIVALS = 10_000;

const GAP_TYPES: readonly EventType[] = ['gap', 'gap-ended'];
const NODE_TYPES = Object.keys(NODE_EVENTS) as EventType[];

/** The part of a cluster's log that a search covers. */
interface LogRange {
  readonly low: number;
  readonly high: number;
  find(search: Search): Promise<SearchResult>;
  stateAfter(seq: number): Promise<ClusterView>;
}

const NOTHING: SearchResult = { entries: [], nextSeq: undefined };

const isAny = (entry: Numbered, types: readonly EventType[] | undefined) =>
  !types || eventTypesOf(entry).some((type) => types.includes(type));

const isInferred = (entry: Numbered) => entry.type === 'change' && entry.inferred;
const placeAndTime = (entry: Numbered) => `${subjectsOf(entry).node} ${entry.time}`;

/**
 * What is found after a gap has one time, with nodes before pods, and its true order is unknown. So a pod that came to a
 * node in a gap counts as having been there for the node's changes in that gap, even if its entry is beyond `lastSeq`.
 */
async function inferredArrivalsAfter(log: LogRange, subjects: Subjects, lastSeq: number): Promise<Numbered[]> {
  const search = { ...subjects, types: ARRIVALS, startSeq: lastSeq + 1, newestFirst: false };
  const [next] = (await log.find({ ...search, limit: 1 })).entries;
  if (!next || !isInferred(next)) return [];
  return (await log.find({ ...search, to: next.time, limit: MAX_INFERRED_ARRIVALS })).entries;
}

/** A pod that outlives its Job is no longer filed under the CronJob, so its end must be looked up by its name. */
async function isStillInhabited(log: LogRange, residents: PodLocations, node: string, seq: number): Promise<boolean> {
  for (const resident of residents.on(node)) {
    const pod = { namespace: resident.namespace, name: resident.name, uid: resident.uid };
    const types = [...ARRIVALS, ...DEPARTURES];
    const { entries } = await log.find({ pod, types, startSeq: seq, newestFirst: true, limit: 1 });
    if (!entries.some((entry) => isAny(entry, DEPARTURES))) return true;
    residents.remove(resident);
  }
  return false;
}

/** The entries of a search, the gaps among them, and the changes of nodes while the search's pods were on them. */
export async function findInContext(log: LogRange, search: Search): Promise<SearchResult> {
  const { pod, workload, node, namespace, namespaces, keepsNodes, types, newestFirst, limit } = search;
  const subjects = { pod, workload, node, namespace, namespaces, keepsNodes };
  if (log.low > log.high) return NOTHING;
  const [firstSeq, endSeq, step] = newestFirst ? [log.high, log.low, -1] : [log.low, log.high, 1];
  if (subjectTopics(subjects).length === 0 && !namespaces?.length)
    return log.find({ types, newestFirst, limit, startSeq: firstSeq, endSeq });

  const wanted = (all: readonly EventType[]) => all.filter((type) => types?.includes(type) ?? true);
  const [gapTypes, nodeTypes] = [wanted(GAP_TYPES), pod || workload ? wanted(NODE_TYPES) : []];
  const residents =
    nodeTypes.length > 0
      ? new PodLocations(await log.stateAfter(newestFirst ? log.high : log.low - 1), subjects)
      : undefined;
  const ownTypes = types && residents ? [...types, ...ARRIVALS, ...DEPARTURES] : types;

  const entries: Numbered[] = [];
  for (let [startSeq, size, read] = [firstSeq, limit, 0]; ; size *= 2) {
    // Each of the three searches ends where the one before it did, or sooner.
    let lastSeq = endSeq;
    let hasReadTooMuch = false;
    const findNext = async (part: Partial<Search>) => {
      if (part.types?.length === 0 || part.nodes?.length === 0) return [];
      const found = await log.find({ ...part, startSeq, endSeq: lastSeq, newestFirst, limit: size });
      if (found.nextSeq !== undefined) lastSeq = found.nextSeq - step;
      read += found.entries.length;
      hasReadTooMuch ||= read > MAX_ENTRIES_READ || (found.nextSeq !== undefined && found.entries.length < size);
      return found.entries;
    };
    const own = await findNext({ ...subjects, types: ownTypes });
    const gaps = await findNext({ types: gapTypes });
    const later = residents ? await inferredArrivalsAfter(log, subjects, Math.max(startSeq, lastSeq)) : [];
    const placements = [...own, ...later];
    const nodes = new Set([...(residents?.nodes ?? []), ...placements.flatMap((one) => subjectsOf(one).node ?? [])]);
    const ofNodes = new Set(await findNext({ types: nodeTypes, nodes: [...nodes] }));
    const cameInGap = new Set(placements.filter((one) => isInferred(one) && isAny(one, ARRIVALS)).map(placeAndTime));

    const concerns = async (entry: Numbered) => {
      if (!residents || !ofNodes.has(entry)) return isAny(entry, types);
      if (isInferred(entry) && cameInGap.has(placeAndTime(entry))) return true;
      const name = subjectsOf(entry).node ?? '';
      return newestFirst ? residents.on(name).length > 0 : isStillInhabited(log, residents, name, entry.seq);
    };
    const stretch = [...own, ...gaps, ...ofNodes].filter(({ seq }) => (lastSeq - seq) * step >= 0);
    for (const entry of stretch.sort((a, b) => (a.seq - b.seq) * step)) {
      residents?.pass(entry, newestFirst);
      if (!(await concerns(entry)) || entries.push(entry) < limit) continue;
      lastSeq = entry.seq;
      break;
    }
    if (lastSeq === endSeq) return { entries, nextSeq: undefined };
    startSeq = lastSeq + step;
    if (entries.length === limit || hasReadTooMuch) return { entries, nextSeq: startSeq };
  }
}
