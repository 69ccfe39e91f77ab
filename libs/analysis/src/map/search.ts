import { byName, objectKey, type ClusterView } from '@bayplan/cluster';

interface Named {
  readonly kind: string;
  readonly namespace: string;
  readonly name: string;
}

const NAMES_PER_STEP = 512;

/** A whole name comes first, and a pod after the workload whose name it shares. Lower is better. */
function rankOf(object: Named, key: string, text: string): number {
  if (object.name === text || key === text) return 0;
  return (object.kind === 'Pod' ? 3 : 1) + (object.name.startsWith(text) || key.startsWith(text) ? 0 : 1);
}

export function* searchNames(view: ClusterView, query: string, limit: number) {
  const text = query.toLowerCase();
  const words = text.split(/\s+/);
  let best: { object: Named; rank: number }[] = [];
  const trim = () => best.sort((a, b) => a.rank - b.rank || byName(a.object, b.object)).slice(0, limit);
  let total = 0;
  for (const objects of [view.workloads(), view.nodes(), view.list('Pod')]) {
    for (const [i, object] of objects.entries()) {
      if (i % NAMES_PER_STEP === 0) yield;
      const key = objectKey(object);
      if (!words.every((word) => key.includes(word))) continue;
      total++;
      if (best.push({ object, rank: rankOf(object, key, text) }) > 4 * limit) best = trim();
    }
  }
  const items = trim().map(({ object: { kind, namespace, name } }) => ({ kind, namespace: namespace || null, name }));
  return { items, total };
}
