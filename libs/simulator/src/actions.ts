import type { ClusterRecord, NodeRecord, PodRecord, WorkloadRef } from '@bayplan/cluster';
import type { Work } from '@bayplan/common';
import type { ScaleDownRequest } from './actors/autoscalers/scale-down/node-removals';
import { withZoneLost } from './actors/autoscalers/shapes';
import { changeWorkload, scale } from './change-workload';
import type { ControlPlane } from './control-plane';
import type { Rollout, TemplatedController } from './objects/next-revision';

/** What a person, or a failure, does to a cluster. */
export type Action =
  /** They become unreachable. No autoscaler can add a node in the `zones` that are lost with them. */
  | { readonly type: 'lose-nodes'; readonly nodes: readonly NodeRecord[]; readonly zones?: readonly string[] }
  /** `drain` cordons them and evicts their pods. */
  | { readonly type: 'drain' | 'delete-nodes'; readonly nodes: readonly NodeRecord[] }
  /** They get their DaemonSet pods. Where a DaemonSet was not read, those on the node that they are `like` show it. */
  | { readonly type: 'add-nodes'; readonly nodes: readonly NodeRecord[]; readonly like?: NodeRecord }
  /** Creates or replaces objects, such as a node with other taints. No controller reacts to a pod or a workload put so. */
  | { readonly type: 'put'; readonly records: readonly ClusterRecord[] }
  /** Changes each as it is by then. */
  | {
      readonly type: 'change-nodes';
      readonly nodes: readonly NodeRecord[];
      readonly change: (node: NodeRecord) => NodeRecord;
    }
  /** `forget-pods` removes them at once, and nothing replaces them. */
  | { readonly type: 'create-pods' | 'evict-pods' | 'forget-pods'; readonly pods: readonly PodRecord[] }
  | { readonly type: 'delete-pods'; readonly pods: readonly PodRecord[]; readonly force?: boolean }
  /** Pods that are pending in the view are left alone, unless one of these two names them. */
  | { readonly type: 'schedule-pending' | 'retry-when-helped'; readonly pods: readonly PodRecord[] }
  /** The autoscalers look at pods that the real scheduler has refused. */
  | { readonly type: 'ask-for-nodes'; readonly pods: readonly PodRecord[] }
  /** The autoscalers run on, and remove the nodes that they may. */
  | ({ readonly type: 'scale-down-nodes' } & ScaleDownRequest)
  | { readonly type: 'scale'; readonly workload: WorkloadRef; readonly replicas: number }
  /** As `kubectl apply` does. `restarts` says that the template changes in something that its record does not hold. */
  | { readonly type: 'apply-workload'; readonly controller: TemplatedController; readonly restarts?: boolean }
  /** Replaces the pods even where nothing would by itself: someone is then taken to delete them one at a time. */
  | { readonly type: 'roll-out'; readonly rollout: Rollout };

/** A pause passes through every caller, and costs about as much as a write. */
const WRITES_PER_STEP = 16;

function* each<T>(items: readonly T[], act: (item: T) => unknown): Work<void> {
  let done = 0;
  for (const item of items) {
    act(item);
    if (++done % WRITES_PER_STEP === 0) yield;
  }
}

export function* act(plane: ControlPlane, action: Action): Work<void> {
  const { api, queue, evictions, nodeLifecycle } = plane;
  switch (action.type) {
    case 'lose-nodes':
      return yield* nodeLifecycle.lose(action.nodes.map((node) => withZoneLost(node, action.zones)));
    case 'drain':
      return yield* evictions.drain(action.nodes);
    case 'delete-nodes':
      return yield* nodeLifecycle.delete(action.nodes);
    case 'add-nodes':
      return yield* plane.addNodes(action.nodes, action.like);
    case 'put':
      return yield* each(action.records, (record) => api.put(record));
    case 'change-nodes':
      return yield* each(action.nodes, (node) => api.put(action.change(api.view.node(node.name) ?? node)));
    case 'forget-pods':
      return yield* each(action.pods, (pod) => api.remove(pod));
    case 'create-pods':
      return yield* each(action.pods, (pod) => api.createPod(pod));
    case 'evict-pods':
      return evictions.evict(action.pods);
    case 'delete-pods':
      return yield* each(action.pods, (pod) => api.deletePod(pod, { type: 'deleted', by: 'user' }, action.force));
    case 'schedule-pending':
      return yield* each(action.pods, (pod) => queue.add(pod));
    case 'retry-when-helped':
      return queue.addRefused(action.pods);
    case 'ask-for-nodes':
      return yield* each(action.pods, (pod) => plane.autoscalers.ask(pod));
    case 'scale-down-nodes':
      return plane.nodeRemovals.begin(action);
    case 'scale':
      return yield* scale(plane, action.workload, action.replicas);
    case 'apply-workload':
      return yield* changeWorkload(plane, action.controller, action.restarts);
    case 'roll-out':
      return plane.rollOut(action.rollout);
  }
}
