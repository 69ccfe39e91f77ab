import type { ExplainedNode, Explanation } from '@bayplan/api/explanation';

const PLUGINS = new Map([
  ['NodeResourcesFit', { meaning: 'Room', colour: '--series-1' }],
  ['PodTopologySpread', { meaning: 'Spread', colour: '--series-3' }],
  ['InterPodAffinity', { meaning: 'Pod affinity', colour: '--series-4' }],
  ['NodeAffinity', { meaning: 'Preferred nodes', colour: '--series-2' }],
  ['NodeResourcesBalancedAllocation', { meaning: 'CPU and memory in balance', colour: '--series-5' }],
  ['ImageLocality', { meaning: 'Cached images', colour: '--scale-4' }],
  ['TaintToleration', { meaning: 'Few soft taints', colour: '--series-6' }],
]);

interface ScorePlugin {
  readonly name: string;
  readonly meaning: string;
  readonly colour: string;
  readonly decided: boolean;
  /** It gave every node the same, and so made no difference. */
  readonly even: boolean;
}

/** The one that decided comes first, where its bars share a baseline, and those that made no difference last. */
export function pluginsOf({ nodes, node: home, decidingPlugin }: Explanation): ScorePlugin[] {
  // Some plugins both filter and score. Where the pod's own node is refused, it was the filter that decided.
  const byFilter = nodes.some(({ name, feasible }) => name === home && !feasible);
  const scored = nodes.filter(({ feasible }) => feasible);
  const rankOf = ({ decided, even }: ScorePlugin) => (decided ? 0 : even ? 2 : 1);
  return [...new Set(scored.flatMap(({ scores }) => Object.keys(scores)))]
    .map((name) => ({
      name,
      ...(PLUGINS.get(name) ?? { meaning: name, colour: '--series-6' }),
      even: new Set(scored.map(({ scores }) => scores[name])).size === 1,
    }))
    .map((plugin) => ({ ...plugin, decided: plugin.name === decidingPlugin && !byFilter }))
    .sort((a, b) => rankOf(a) - rankOf(b));
}

export interface RankedNode extends ExplainedNode {
  /** Nodes that tie share one. */
  readonly rank: number;
  /** In points, from the best. */
  readonly behind: number;
}

/** The nodes that fit, best first, except that the pod's own is never lower than `visible`. */
export function rankingOf({ nodes, node: home }: Explanation, visible: number): RankedNode[] {
  const sorted = nodes
    .filter(({ feasible }) => feasible)
    .sort((a, b) => b.total - a.total || Number(b.name === home) - Number(a.name === home));
  let rank = 0;
  const ranked = sorted.map((node, index) => {
    if (node.total !== sorted[index - 1]?.total) rank = index + 1;
    return { ...node, rank, behind: (sorted[0]?.total ?? 0) - node.total };
  });
  const own = ranked.findIndex(({ name }) => name === home);
  if (own >= visible) ranked.splice(visible - 1, 0, ...ranked.splice(own, 1));
  return ranked;
}

interface RefusedGroup {
  readonly refusals: ExplainedNode['refusals'];
  readonly nodes: string[];
}

/** Nodes that are refused in the same words make one entry. Those with the fewest obstacles come first. */
export function groupRefused(nodes: readonly ExplainedNode[]): RefusedGroup[] {
  const groups = new Map<string, RefusedGroup>();
  for (const { name, refusals } of nodes) {
    const key = JSON.stringify(refusals);
    const group = groups.get(key) ?? { refusals, nodes: [] };
    group.nodes.push(name);
    groups.set(key, group);
  }
  return [...groups.values()].sort((a, b) => a.refusals.length - b.refusals.length);
}
