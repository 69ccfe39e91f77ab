import { differencesBetween, type Difference } from '@bayplan/analysis/diff';
import { chooseNamespaces } from '@bayplan/analysis/inventory';
import type { Diff, DiffQuery } from '@bayplan/api/history';
import { formatTime } from '@bayplan/format';
import type { HistoryReader } from '@bayplan/history';
import { runInSlices } from '@bayplan/slices';
import { steadyNow } from '../clock';
import { describeAttribution, pageOf } from '@bayplan/answers';
import type { Read } from '../clusters/read';
import { describeGap } from './describe';
import { askedRange } from './range';

/** Nodes, then workloads, then pods. */
const keyOf = ({ kind, namespace, name, change }: Difference) =>
  `${kind === 'Node' ? 0 : kind === 'Pod' ? 2 : 1} ${namespace ?? ''} ${name} ${kind} ${change}`;

export async function diffOf(reader: HistoryReader, { visible, signal }: Read, query: DiffQuery): Promise<Diff> {
  const now = steadyNow();
  const { from = now, to = now } = askedRange(query);
  const [before, after] = [await reader.at(from, now, signal), await reader.at(to, now, signal)];
  const chosen = chooseNamespaces({ view: after, visible }, query);
  const differences = await runInSlices(differencesBetween(before, after, chosen), signal);
  const counts = { added: 0, removed: 0, moved: 0, changed: 0 };
  for (const { change } of differences) counts[change]++;
  const [first, last] = await Promise.all([reader.gapAt(from), reader.gapAt(to)]);
  const gaps = [first, last?.startedAt === first?.startedAt ? undefined : last].filter((gap) => gap !== undefined);
  const page = pageOf(differences, keyOf, query);
  const uids = page.items.flatMap(({ fromUid }) => fromUid ?? []);
  const removals = await reader.removalsOfPods(uids, { from, to, namespaces: chosen.lists });
  const items = page.items.map(({ fromUid = '', ...difference }) => {
    const removal = removals.get(fromUid);
    return { ...difference, removal: removal ? describeAttribution(removal) : null };
  });
  return {
    from: formatTime(from),
    to: formatTime(to),
    counts,
    gaps: gaps.map(describeGap),
    items,
    next: page.next,
  };
}
