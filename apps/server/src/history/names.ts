import { searchNames } from '@bayplan/analysis/map';
import { isNamedBy, readingsOf, type Named, type NameReading } from '@bayplan/analysis/names';
import type { Names } from '@bayplan/api/search';
import {
  CONTROLLER_KINDS,
  objectKey,
  parseWorkloadKey,
  subjectOf,
  workloadKey,
  type ClusterView,
} from '@bayplan/cluster';
import type { NamespaceSet } from '@bayplan/common';
import { formatTime } from '@bayplan/format';
import type { HistoryReader, Numbered, Search } from '@bayplan/history';
import { runInSlices } from '@bayplan/slices';
import type { Read } from '../clusters/read';

const MAX_NAMES = 20;
/** A whole name is found through the index, however old. A part of one is sought in this many pages with deletions. */
const MAX_PAGES_SCANNED = 128;

export function isInView(view: ClusterView, named: Named): boolean {
  if (named.kind === 'Node' || named.kind === 'Pod') return Boolean(view.get(named.kind, named.namespace, named.name));
  return view.controllersOf(named).size + view.podsOf(named).size > 0;
}

const filterOf = (named: Named) =>
  named.kind === 'Node'
    ? { node: named.name }
    : named.kind === 'Pod'
      ? { pod: named }
      : { workload: workloadKey(named) };

/** What the history has events of under these whole names. Its index holds hashes, so each possibility is looked up. */
export async function recordedNames(reader: HistoryReader, view: ClusterView, readings: readonly NameReading[]) {
  const workloads = view.workloads();
  const namespaces = new Set([
    ...view.list('Namespace').map(({ name }) => name),
    ...workloads.map((one) => one.namespace),
  ]);
  const kinds = new Set(['Pod', ...CONTROLLER_KINDS, ...workloads.map(({ kind }) => kind)]);
  const candidates = readings.flatMap((reading) => {
    const { name } = reading;
    const namespaced = [...new Set([...kinds, reading.kind ?? 'Pod'])]
      .filter((kind) => isNamedBy({ kind, namespace: reading.namespace ?? '', name }, reading))
      .flatMap((kind) =>
        (reading.namespace ? [reading.namespace] : [...namespaces]).map((namespace) => ({ kind, namespace, name })),
      )
      .filter(({ kind }) => kind !== 'Node');
    return [{ kind: 'Node', namespace: '', name }].filter((node) => isNamedBy(node, reading)).concat(namespaced);
  });
  const known = await reader.knows(candidates.map(filterOf));
  return [...new Map(candidates.filter((_, index) => known[index]).map((one) => [workloadKey(one), one])).values()];
}

type Deletion = { readonly named: Named; readonly entry: Numbered };

/** A workload of a custom kind has no record, and ends with its last pod. */
async function deletionOf(reader: HistoryReader, named: Named): Promise<Deletion[]> {
  const last = async (...types: NonNullable<Search['types']>) =>
    (await reader.find({ ...filterOf(named), types, newestFirst: true, limit: 1 })).entries[0];
  const entry = (await last('node-deleted', 'workload-deleted')) ?? (await last('pod-deleted'));
  return entry ? [{ named, entry }] : [];
}

/** Newest first, and pods last. */
async function recentDeletions(reader: HistoryReader, words: string[], visible: NamespaceSet): Promise<Deletion[]> {
  const scan = async (...types: NonNullable<Search['types']>) =>
    (
      await reader.find({
        types,
        words,
        namespaces: visible.lists,
        keepsNodes: true,
        newestFirst: true,
        limit: 5 * MAX_NAMES,
        maxPages: MAX_PAGES_SCANNED,
      })
    ).entries;
  const entries = [...(await scan('node-deleted', 'workload-deleted')), ...(await scan('pod-deleted'))];
  const changes = entries.filter((entry) => entry.type === 'change');
  const custom = changes.flatMap((entry) => {
    const named = entry.workload === undefined ? undefined : parseWorkloadKey(entry.workload);
    if (!named || CONTROLLER_KINDS.some((kind) => kind === named.kind)) return [];
    return words.every((word) => objectKey(named).includes(word)) ? [{ named, entry }] : [];
  });
  return [...custom, ...changes.map((entry) => ({ named: subjectOf(entry), entry }))];
}

/** One that was found gone after a gap was last seen as the gap began. */
async function lastSeenAt(reader: HistoryReader, { time }: Numbered, keptFrom: number): Promise<number> {
  return Math.max(keptFrom, (await reader.gapAt(time - 1))?.startedAt ?? time - 1);
}

/** What is named like a text: first what is in the cluster, and then what has been deleted from it. */
export async function namesLike(
  reader: HistoryReader,
  { cluster, visible, signal }: Read,
  text: string,
): Promise<Names> {
  const view = cluster.view.fork();
  const readings = readingsOf(text);
  const describe = ({ kind, namespace, name }: Named) => {
    const exact = readings.some((reading) => isNamedBy({ kind, namespace, name }, reading));
    return { kind, namespace: namespace || null, name, exact };
  };
  const present = await runInSlices(searchNames(view, text.trim(), MAX_NAMES, visible), signal);
  const items: Names['items'] = present.items.map((one) => ({
    ...describe({ ...one, namespace: one.namespace ?? '' }),
    deleted: null,
  }));

  const whole = (await recordedNames(reader, view, readings)).filter(
    (named) => (!named.namespace || visible.has(named.namespace)) && !isInView(view, named),
  );
  const deletions: Deletion[] = [];
  for (const named of whole.slice(0, MAX_NAMES)) deletions.push(...(await deletionOf(reader, named)));
  signal.throwIfAborted();
  deletions.push(...(await recentDeletions(reader, text.trim().toLowerCase().split(/\s+/), visible)));
  const keptFrom = (await reader.extent())?.keptFrom ?? 0;
  const listed = new Set<string>();
  for (const { named, entry } of deletions) {
    if (listed.size === MAX_NAMES || listed.has(workloadKey(named)) || isInView(view, named)) continue;
    listed.add(workloadKey(named));
    const seen = await lastSeenAt(reader, entry, keptFrom);
    items.push({ ...describe(named), deleted: { by: formatTime(entry.time), lastSeenAt: formatTime(seen) } });
  }
  return { items };
}
