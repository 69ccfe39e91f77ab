import { NODE_ARRIVES_WITHIN_MS, weaklyUntilChanged, type ClusterView, type PodRecord } from '@bayplan/cluster';
import { finish } from '@bayplan/common';
import type { SchedulerConfig } from '@bayplan/scheduler';
import { nodesOnTheirWay, type Arrival } from './actors/autoscalers/arrivals';
import { bindingsIn } from './core/events';
import { simulate } from './simulation';

/** Those beyond are taken to fare as these do. */
const MAX_PODS_TRIED = 200;

const arrivedIn = weaklyUntilChanged((view: ClusterView) => {
  const arrivals = nodesOnTheirWay(view);
  const actions = arrivals.map(({ node, like }) => ({ type: 'add-nodes' as const, nodes: [node], like }));
  return { arrivals, after: arrivals.length > 0 ? finish(simulate(view, actions, { autoscalers: false })).view : view };
});

/**
 * The nodes that are on their way, and that these refused pods would land on. It is empty unless all of them would run
 * then. Other pods may want the same room, but an autoscaler asks for nodes for them all.
 */
export function nodesAwaitedBy(
  view: ClusterView,
  refused: readonly PodRecord[],
  scheduler: SchedulerConfig | undefined,
): Arrival[] {
  if (refused.some(({ refusal }) => view.now - (refusal?.since ?? view.now) >= NODE_ARRIVES_WITHIN_MS)) return [];
  const { arrivals, after } = arrivedIn(view);
  if (arrivals.length === 0) return [];
  const pods = refused.slice(0, MAX_PODS_TRIED);
  const policy = { scheduler, autoscalers: false, preemption: false, messages: false } as const;
  const bindings = bindingsIn(finish(simulate(after, [{ type: 'schedule-pending', pods }], policy)).events);
  const nodes = new Set(bindings.values());
  return pods.every(({ uid }) => bindings.has(uid)) ? arrivals.filter(({ node }) => nodes.has(node.name)) : [];
}
