import {
  autoscalingOf,
  claimOfNode,
  hasAutoscaledPools,
  isActive,
  tolerates,
  type ClusterView,
  type NodeRecord,
  type PodRecord,
  type WorkloadRef,
} from '@bayplan/cluster';
import { byName, SECOND_MS, type Work } from '@bayplan/common';
import type { ApiServer } from '../../../core/api-server';
import type { ScaleDown } from '../../../core/events';
import type { Policy } from '../../../core/policy';
import { belongsToNode } from '../../../objects/replacement';
import { cordoned, uncordoned } from '../../../objects/taints';
import type { Evictions } from '../../eviction';
import type { NodeLifecycle } from '../../node-lifecycle';
import type { NodeAutoscalers } from '../node-autoscalers';
import { isEvictedByClusterAutoscaler } from './cluster-autoscaler-rules';
import { DISRUPTED_TAINT, fateOf, isLeaving, TO_BE_DELETED_TAINT } from './fate';
import { scaleDownJudgeFor } from './judge';

/** Both programs look this often. Their waits for a node to stay unneeded change nothing here, and are left out. */
const PASS_MS = 10 * SECOND_MS;

/** Of a workload's nodes, only the emptiest are looked at in each pass. */
const MAX_NODES_OF_A_WORKLOAD = 8;

export interface ScaleDownRequest {
  /** How many nodes may be drained. */
  readonly most: number;
  /** Only the nodes that hold its pods at the time. */
  readonly workload?: WorkloadRef;
  /** Only the nodes of these names. */
  readonly among?: ReadonlySet<string>;
}

interface Peers {
  readonly evictions: Evictions;
  readonly nodeLifecycle: NodeLifecycle;
  readonly autoscalers: NodeAutoscalers;
}

/** The others end with their node. */
function podsToEvict(view: ClusterView, { name }: NodeRecord, { autoscaler }: ScaleDown): PodRecord[] {
  const isEvictedByKarpenter = (pod: PodRecord) =>
    isActive(pod) && !belongsToNode(pod) && !tolerates(pod.spec, DISRUPTED_TAINT);
  const isEvicted = autoscaler === 'karpenter' ? isEvictedByKarpenter : isEvictedByClusterAutoscaler;
  return view.load(name).pods.filter(isEvicted).sort(byName);
}

/** Those with the fewest pods first, which is roughly the order of both programs. */
export function scaleDownCandidatesIn(view: ClusterView, workload?: WorkloadRef): NodeRecord[] {
  if (!hasAutoscaledPools(view)) return [];
  const { poolOfNode } = autoscalingOf(view);
  const names = workload ? [...view.podsOf(workload)].filter(isActive).map(({ node }) => node) : poolOfNode.keys();
  const sizeOf = ({ name }: NodeRecord) => view.load(name).pods.length;
  return [...new Set(names)]
    .flatMap((name = '') => (poolOfNode.has(name) ? (view.node(name) ?? []) : []))
    .filter((node) => !isLeaving(view, node))
    .sort((a, b) => sizeOf(a) - sizeOf(b) || byName(a, b))
    .slice(0, workload ? MAX_NODES_OF_A_WORKLOAD : Infinity);
}

/** The autoscalers remove the nodes that they may, each once the pods of the last have settled. */
export class NodeRemovals {
  /** The nodes whose drain failed. */
  readonly #givenUp = new Set<string>();

  constructor(
    private readonly api: ApiServer,
    private readonly policy: Policy,
    private readonly peers: Peers,
  ) {}

  begin(request: ScaleDownRequest): void {
    if (request.most > 0 && this.policy.autoscalers !== false) this.api.clock.after(PASS_MS, () => this.#pass(request));
  }

  *#pass(request: ScaleDownRequest): Work<void> {
    const { view, clock } = this.api;
    const nodes = scaleDownCandidatesIn(view, request.workload).filter(
      ({ name }) => !this.#givenUp.has(name) && (request.among?.has(name) ?? true),
    );
    if (nodes.length === 0) return;
    const judge = scaleDownJudgeFor(view, nodes, { scheduler: this.policy.scheduler, stopsEarly: true });
    for (const node of nodes) {
      const { mayGo, autoscaler, reason, replacements, hasUnknownReplacement } = yield* judge(node);
      const pool = autoscalingOf(view).poolOfNode.get(node.name)?.name;
      if (!mayGo || hasUnknownReplacement || !autoscaler || pool === undefined) continue;
      const scaleDown = { autoscaler, pool, reason };
      const fate = fateOf(view, node);
      const isForced = reason === 'Drifted' && fate?.type === 'drifted' && fate.graceMs !== undefined;
      this.#mark(node, scaleDown);
      yield* this.peers.autoscalers.launch(replacements);
      this.peers.evictions.evict(podsToEvict(view, node, scaleDown));
      clock.after(PASS_MS, () => this.#finish(node, scaleDown, isForced, request));
      return;
    }
  }

  /** Karpenter does not cordon. */
  #mark(node: NodeRecord, { autoscaler, reason }: ScaleDown): void {
    const { api } = this;
    if (autoscaler === 'karpenter') api.put({ ...node, taints: [...node.taints, DISRUPTED_TAINT] });
    else api.put(cordoned({ ...node, taints: [...node.taints, TO_BE_DELETED_TAINT] }));
    const claim = claimOfNode(api.view, node);
    if (claim) api.put({ ...claim, disruptionReason: reason });
  }

  /** `node` is as it was before it was marked. Where a budget stops the drain, only cluster-autoscaler gives up. */
  *#finish(node: NodeRecord, scaleDown: ScaleDown, isForced: boolean, request: ScaleDownRequest): Work<void> {
    const { api } = this;
    const left = podsToEvict(api.view, node, scaleDown);
    if (left.length === 0 || isForced) {
      const claim = claimOfNode(api.view, node);
      api.announce({ type: 'node-removed', node, ...scaleDown });
      yield* this.peers.nodeLifecycle.delete([node]);
      if (claim) api.remove(claim);
    } else if (scaleDown.autoscaler === 'cluster-autoscaler') {
      this.#givenUp.add(node.name);
      api.put(node.cordoned ? node : uncordoned(node));
    }
    this.begin({ ...request, most: request.most - 1 });
  }
}
