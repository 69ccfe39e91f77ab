import { blockingTaint, memoiseByPart, tolerates, type NodeRecord, type PodSpec, type Taint } from '@bayplan/cluster';
import { memoise } from '@bayplan/common';
import type { Cycle } from '../framework/cycle';
import type { Column } from '../framework/node-table';
import type { FilterPlugin, ScorePlugin } from '../framework/plugin';
import { MAX_SCORE, percent, rangeOf } from '../framework/scores';

const tolerationsKey = memoise((spec: PodSpec) => JSON.stringify(spec.tolerations ?? []));

/** 1 for the nodes whose hard taints the pod tolerates. */
export const toleratedNodes = ({ spec, table }: Cycle): Column =>
  table.column(`tolerated ${tolerationsKey(spec)}`, (node) => Number(!blockingTaint(spec, node)));

export const untoleratedSoftTaints = (spec: PodSpec, node: NodeRecord): Taint[] =>
  node.taints.filter((taint) => taint.effect === 'PreferNoSchedule' && !tolerates(spec, taint));

const hasSoftTaint = ({ taints }: NodeRecord) => taints.some(({ effect }) => effect === 'PreferNoSchedule');
const anyHasSoftTaint = memoiseByPart(hasSoftTaint, (nodes) => nodes.some(hasSoftTaint));

export const TaintToleration: FilterPlugin & ScorePlugin = {
  prepareFilter(cycle) {
    const { spec, table, release } = cycle;
    const reasonFor = ({ key, value = '' }: Taint) =>
      `node(s) had untolerated taint${release.namesTaintInReason ? ` {${key}: ${value}}` : '(s)'}`;
    return {
      key: `${tolerationsKey(spec)} ${release.namesTaintInReason}`,
      admits: (row) => !blockingTaint(spec, table.node(row)),
      refusals: (row) =>
        table
          .node(row)
          .taints.filter((taint) => taint.effect !== 'PreferNoSchedule' && !tolerates(spec, taint))
          .map((taint) => ({ kind: 'taint', taint, reason: reasonFor(taint) })),
    };
  },

  score({ spec, table }, feasible) {
    if (!anyHasSoftTaint(table.nodes)) return MAX_SCORE;
    const taintsOn = table.column(
      `soft taints ${tolerationsKey(spec)}`,
      (node) => untoleratedSoftTaints(spec, node).length,
    );
    const counts = feasible.map((row) => taintsOn.at(row));
    const { max } = rangeOf(counts);
    return max === 0 ? MAX_SCORE : counts.map((taints) => MAX_SCORE - percent(taints, max));
  },
};
