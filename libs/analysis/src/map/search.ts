import { objectKey, type ClusterView } from '@bayplan/cluster';
import { byName, EVERY_NAMESPACE } from '@bayplan/common';
import { isNamedBy, readingsOf, type Named } from '../names';

const NAMES_PER_STEP = 512;

/** For a part of a name: a pod comes after the workload whose name it shares. Lower is better. */
function rankOf(object: Named, key: string, text: string): number {
  return (object.kind === 'Pod' ? 3 : 1) + (object.name.startsWith(text) || key.startsWith(text) ? 0 : 1);
}

export function* searchNames(view: ClusterView, query: string, limit: number, visible = EVERY_NAMESPACE) {
  const text = query.toLowerCase();
  const words = text.split(/\s+/);
  const readings = readingsOf(query);
  let best: { object: Named; rank: number }[] = [];
  const trim = () => best.sort((a, b) => a.rank - b.rank || byName(a.object, b.object)).slice(0, limit);
  let total = 0;
  for (const objects of [view.workloads(), view.nodes(), view.list('Pod')]) {
    for (const [i, object] of objects.entries()) {
      if (i % NAMES_PER_STEP === 0) yield;
      if (object.namespace && !visible.has(object.namespace)) continue;
      const key = objectKey(object);
      const isWhole = readings.some((reading) => isNamedBy(object, reading));
      if (!isWhole && !words.every((word) => key.includes(word))) continue;
      total++;
      if (best.push({ object, rank: isWhole ? 0 : rankOf(object, key, text) }) > 4 * limit) best = trim();
    }
  }
  const items = trim().map(({ object: { kind, namespace, name } }) => ({ kind, namespace: namespace || null, name }));
  return { items, total };
}
