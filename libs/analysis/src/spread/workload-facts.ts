import {
  classOf,
  controllerOf,
  desiredReplicas,
  isActive,
  isFinished,
  priorityOf,
  type ClusterView,
  type ControllerRecord,
  type NodeRecord,
  type PodRecord,
  type PodSpec,
  type WorkloadRef,
} from '@bayplan/cluster';
import { byName, memoise } from '@bayplan/common';
import { ailmentOf, type AilingPod } from './ailments';
import { placementOf, spreadOf, type Placement, type Spread } from './placement';
import type { Topology } from './topology';

/** Their pods are members with an identity, which usually need a majority. */
const KINDS_WITH_MEMBERS = ['StatefulSet', 'StrimziPodSet'];

export const hasMembers = ({ kind }: WorkloadRef): boolean => KINDS_WITH_MEMBERS.includes(kind);

export const majorityOf = (members: number): number => Math.floor(members / 2) + 1;

/** Fewer than three lose their majority with any one member, so they are not taken to need one. */
export const hasLostMajority = (workload: WorkloadRef, serving: number, members: number): boolean =>
  hasMembers(workload) && members >= 3 && serving < majorityOf(members);

/** How many of its replicas must be Ready for it to serve. */
export const replicasNeeded = ({ workload, wantedReplicas }: WorkloadFacts): number =>
  hasLostMajority(workload, 1, wantedReplicas) ? majorityOf(wantedReplicas) : 1;

/** A virtual node is for bursts. While regular nodes are eligible, nobody should be asked to spread onto it. */
const withoutVirtual = memoise((eligible: readonly NodeRecord[]) => {
  const regular = eligible.filter((node) => classOf(node) !== 'virtual');
  return regular.length > 0 && regular.length < eligible.length ? regular : eligible;
});

/** What several rules want to know of one workload, worked out once, when first asked. The view must not change. */
export class WorkloadFacts {
  /** Its own record, which a custom resource does not have. */
  readonly controller: ControllerRecord | undefined;
  readonly desiredReplicas: number | undefined;
  readonly #view: ClusterView;
  readonly #spreads = new Map<string, Spread>();
  #placement: Placement | undefined;
  #pods: readonly PodRecord[] | undefined;
  #ailing: readonly AilingPod[] | undefined;
  #mayHaveRules: boolean | undefined;

  constructor(
    view: ClusterView,
    readonly workload: WorkloadRef,
  ) {
    this.#view = view;
    this.controller = controllerOf(view, workload);
    this.desiredReplicas = desiredReplicas(view, workload);
  }

  /** Its `replicas` are only those that serve, or are about to. */
  get placement(): Placement {
    if (this.#placement) return this.#placement;
    const all = placementOf(this.#view, this.workload);
    const ailing = new Set(this.ailing.map(({ pod }) => pod));
    const replicas = ailing.size > 0 ? all.replicas.filter((replica) => !ailing.has(replica)) : all.replicas;
    return (this.#placement = { ...all, replicas, eligible: withoutVirtual(all.eligible) });
  }

  /** The pods that have a node and do not serve, by name. */
  get ailing(): readonly AilingPod[] {
    return (this.#ailing ??= this.pods
      .filter(({ ready }) => !ready)
      .sort(byName)
      .flatMap((pod) => {
        const ailment = ailmentOf(this.#view, pod);
        return ailment ? [{ pod, ailment }] : [];
      }));
  }

  /** The same as `placement.replicas`, except that without the nodes a Running pod gets the benefit of the doubt. */
  get serving(): readonly PodRecord[] {
    if (this.#view.count('Node') > 0) return this.placement.replicas;
    return this.pods
      .filter((pod) => pod.phase === 'Running' && isActive(pod) && !ailmentOf(this.#view, pod))
      .sort(byName);
  }

  /** Where nothing that was read says, its pods do. A member keeps its place while it is terminating. */
  get wantedReplicas(): number {
    return this.desiredReplicas ?? this.pods.filter((pod) => isActive(pod) || hasMembers(this.workload)).length;
  }

  /** Pods of negative priority only hold room for others, and are meant to give way. */
  get isPlaceholder(): boolean {
    return this.pods.length > 0 && this.pods.every((pod) => priorityOf(pod) < 0);
  }

  /** Why its controller cannot create a pod, while it lacks any. */
  get creationFailure(): string | undefined {
    return [...this.#view.controllersOf(this.workload)].find(({ failure, replicas }) => failure && replicas !== 0)
      ?.failure;
  }

  /** Those that have not finished, in no particular order. A workload of the kind Pod is that one pod. */
  get pods(): readonly PodRecord[] {
    const { namespace, kind, name } = this.workload;
    const bare = kind === 'Pod' ? this.#view.get(kind, namespace, name) : undefined;
    return (this.#pods ??= [...(bare ? [bare] : this.#view.podsOf(this.workload))].filter((pod) => !isFinished(pod)));
  }

  /** Of all its pods and templates. It is much cheaper than a look at the newest revision in `placement`. */
  someSpec(test: (spec: PodSpec) => unknown): boolean {
    for (const { spec } of this.#view.podsOf(this.workload)) if (test(spec)) return true;
    return [this.controller, ...this.#view.controllersOf(this.workload)].some(
      (owner) => owner?.template && test(owner.template.spec),
    );
  }

  /** False where no pod or template has a spread constraint or an affinity. */
  get mayHaveRules(): boolean {
    return (this.#mayHaveRules ??= this.someSpec((spec) => spec.affinity ?? spec.topologySpreadConstraints));
  }

  spread(topology: Topology): Spread {
    let spread = this.#spreads.get(topology.key);
    if (!spread) this.#spreads.set(topology.key, (spread = spreadOf(this.#view, this.placement, topology)));
    return spread;
  }

  /** How many nodes have a replica. */
  get nodeCount(): number {
    return new Set(this.placement.replicas.map(({ node }) => node)).size;
  }

  /** Its pods that have no node yet, by name. */
  get unbound(): PodRecord[] {
    return this.pods.filter((pod) => pod.node === undefined && isActive(pod)).sort(byName);
  }

  /** The pods that the scheduler has refused, by name. */
  get refused(): PodRecord[] {
    return this.pods.filter((pod) => pod.refusal && isActive(pod)).sort(byName);
  }

  /** Whether pods of an earlier revision have yet to go. */
  get hasOldPods(): boolean {
    return this.pods.filter(isActive).length > (this.placement.revision?.pods.length ?? 0);
  }

  /** Whether a rollout waits for a pod that is not Ready, and would go on by itself if that one were. */
  get isStuckInRollout(): boolean {
    const { paused, strategy } = this.controller ?? {};
    const movesByItself = !paused && strategy !== undefined && strategy.type !== 'OnDelete';
    return movesByItself && this.hasOldPods && this.pods.some((pod) => isActive(pod) && !pod.ready);
  }

  /** Whether a rollout is under way, and nothing says that it has stopped. */
  get rollingOut(): boolean {
    const { paused, stalled, strategy } = this.controller ?? {};
    return this.hasOldPods && !paused && !stalled && !strategy?.partition && strategy?.type !== 'OnDelete';
  }
}
