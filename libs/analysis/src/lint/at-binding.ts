import type { ClusterView, PodRecord } from '@bayplan/cluster';
import type { SimulationEvent } from '@bayplan/simulator';

/** The simulated cluster just before the pod was bound, by undoing what came after. Undefined for a pod that was there. */
export function stateAtBinding(
  end: ClusterView,
  events: readonly SimulationEvent[],
  { uid }: PodRecord,
): ClusterView | undefined {
  const index = events.findIndex((event) => event.type === 'bound' && event.pod.uid === uid);
  if (index < 0) return undefined;
  const state = end.fork();
  for (const event of events.slice(index).reverse()) {
    if (event.type === 'node-added') state.remove(event.node);
    else if (event.type === 'created') state.remove(event.pod);
    else if (['bound', 'deleted', 'evicted', 'preempted'].includes(event.type) && 'pod' in event) state.put(event.pod);
  }
  return state;
}
