import { compareText, groupBy, sumOf, type Work } from '@bayplan/cluster';
import { FILTER_NAMES, profileNamed, type Refusal } from '@bayplan/scheduler';
import type { FunnelStep } from './explanation';
import { obstaclesOn } from './phrases';
import type { Scene } from './scene';

/** How many nodes each filter takes away, in the order in which the filters run. */
export function funnelOf({ decision, config }: Scene): FunnelStep[] {
  const byPlugin = groupBy(decision.nodes, ({ failedPlugin }) => failedPlugin);
  let remaining = decision.nodes.length;
  return (profileNamed(config, decision.profile)?.filters ?? FILTER_NAMES).flatMap((plugin) => {
    const refused = byPlugin.get(plugin);
    if (!refused) return [];
    remaining -= refused.length;
    const reasons = [
      ...groupBy(
        refused.flatMap((node) => node.reasons),
        (reason) => reason,
      ),
    ]
      .map(([reason, { length }]) => ({ reason, nodes: length }))
      .sort((a, b) => b.nodes - a.nodes || compareText(a.reason, b.reason));
    return [{ plugin, refused: refused.length, remaining, reasons }];
  });
}

export const isControlPlaneTaint = ({ key }: { key: string }): boolean =>
  key === 'node-role.kubernetes.io/control-plane' || key === 'node-role.kubernetes.io/master';

const OUT_OF_REACH = 10;

/** Each obstacle counts 1, and more the further it is from giving way. What a pod was meant to avoid is far. */
function distanceOf(refusal: Refusal): number {
  switch (refusal.kind) {
    case 'cordoned':
      return 1;
    case 'resource':
      if (refusal.allocatable === 0) return OUT_OF_REACH;
      return 1 + (refusal.asked + refusal.requested - refusal.allocatable) / refusal.asked;
    case 'spread-skew':
      return 2 - refusal.constraint.maxSkew / refusal.skew;
    case 'taint':
      return isControlPlaneTaint(refusal.taint) ? OUT_OF_REACH : 2.5;
    case 'volume':
      return OUT_OF_REACH;
    case 'node-affinity':
      return refusal.enforced || refusal.terms.some(({ matchFields }) => matchFields) ? OUT_OF_REACH : 3;
    case 'node-selector':
      return 3;
    default:
      return 2;
  }
}

/** The refused nodes, nearest to fitting first. */
export function* byNearness({ decision }: Scene): Work<string[]> {
  const misses: { name: string; distance: number }[] = [];
  for (const { name, feasible } of decision.nodes) {
    if (!feasible) misses.push({ name, distance: sumOf(obstaclesOn(decision, name), distanceOf) });
    yield;
  }
  return misses.sort((a, b) => a.distance - b.distance).map(({ name }) => name);
}
