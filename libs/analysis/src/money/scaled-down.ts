// The cluster once its autoscalers have removed all that they may. Only a node that goes there counts as a saving.
import { hasAutoscaledPools, type ClusterView } from '@bayplan/cluster';
import type { Work } from '@bayplan/common';
import type { SchedulerConfig } from '@bayplan/scheduler';
import { scaleDownsIn, simulate } from '@bayplan/simulator';

/** Removals times nodes, since each removal may judge every node. A count keeps answers repeatable. */
const EFFORT = 4000;
const REMOVALS = { least: 2, most: 40 };

export interface ScaledDown {
  readonly view: ClusterView;
  /** False where it was stopped to bound the work, so more nodes may go. */
  readonly isAtRest: boolean;
}

/**
 * `among` names the only nodes that may go. One that comes meanwhile never does, since an autoscaler can go on removing
 * a node and adding it again. Removals that leave a pod Pending count for nothing.
 */
export function* scaledDown(
  view: ClusterView,
  scheduler: SchedulerConfig | undefined,
  among: ReadonlySet<string> = new Set(view.nodes().map(({ name }) => name)),
): Work<ScaledDown> {
  if (!hasAutoscaledPools(view) || among.size === 0) return { view, isAtRest: true };
  const most = Math.max(REMOVALS.least, Math.min(REMOVALS.most, Math.floor(EFFORT / view.count('Node'))));
  const after = yield* simulate(view, [{ type: 'scale-down-nodes', most, among }], { scheduler, messages: false });
  if (after.view.pendingPods().size > view.pendingPods().size) return { view, isAtRest: false };
  return { view: after.view, isAtRest: scaleDownsIn(after.events).length < most };
}
