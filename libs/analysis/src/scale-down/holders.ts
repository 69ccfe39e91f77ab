import { workloadKey, type WorkloadRef } from '@bayplan/cluster';
import { compareText, EVERY_NAMESPACE, groupBy, type Work } from '@bayplan/common';
import type { Money } from '../money';
import { codeOf, type BlockerCode } from './codes';
import type { JudgedNode } from './judged-nodes';

const MAX_HOLDERS = 20;

interface Held {
  nodes: number;
  pods: number;
}

export interface Holder {
  workload: WorkloadRef;
  codes: BlockerCode[];
  /** Nothing else holds these. */
  alone: Held;
  /** Something else holds these too, or may, since their pool was not read. */
  withOthers: Held;
  /** Of the nodes that were seen to go without its blockers. */
  money?: Money;
}

export function holdersOfNode({ holds, holders, source }: JudgedNode) {
  const blamed = holds.flatMap((hold, i) => (holders[i] ? { hold, workload: holders[i] } : []));
  return [...groupBy(blamed, ({ workload }) => workloadKey(workload))].flatMap(([key, own]) => {
    const isAlone = own.length === holds.length && source !== 'unread';
    const first = own[0];
    return first ? { key, workload: first.workload, isAlone, holds: own.map(({ hold }) => hold) } : [];
  });
}

/** The workloads that hold the most nodes. On a busy node many pods fit nowhere else, which singles none of them out. */
export function* holdersOf(nodes: readonly JudgedNode[], visible = EVERY_NAMESPACE): Work<Holder[]> {
  const byKey = new Map<string, Holder>();
  for (const node of nodes) {
    for (const { key, workload, isAlone, holds } of holdersOfNode(node)) {
      if (!visible.has(workload.namespace)) continue;
      const none = { nodes: 0, pods: 0 };
      const holder = byKey.get(key) ?? { workload, codes: [], alone: { ...none }, withOthers: { ...none } };
      byKey.set(key, holder);
      const held = isAlone ? holder.alone : holder.withOthers;
      held.nodes++;
      held.pods += new Set(holds.map(({ pod }) => pod?.uid)).size;
      holder.codes = [...new Set([...holder.codes, ...holds.map(codeOf)])].sort();
    }
    yield;
  }
  return [...byKey]
    .filter(([, { alone, codes }]) => alone.nodes > 0 || codes.some((code) => code !== 'fits-nowhere'))
    .sort(
      ([aKey, a], [bKey, b]) =>
        b.alone.nodes - a.alone.nodes || b.withOthers.nodes - a.withOthers.nodes || compareText(aKey, bKey),
    )
    .slice(0, MAX_HOLDERS)
    .map(([, holder]) => holder);
}
