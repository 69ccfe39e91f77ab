import {
  byName,
  controllerOf,
  desiredReplicas,
  isActive,
  isFinished,
  type ClusterView,
  type ControllerRecord,
  type PodRecord,
  type WorkloadRef,
} from '@bayplan/cluster';
import { placementOf, spreadOf, type Placement, type Spread, type Topology } from '../spread';

/** What several rules want to know of one workload, worked out once. */
export class WorkloadFacts {
  readonly placement: Placement;
  /** Its own record, which a custom resource does not have. */
  readonly controller: ControllerRecord | undefined;
  readonly desiredReplicas: number | undefined;
  /** Those that have not finished, in no particular order. */
  readonly pods: readonly PodRecord[];
  readonly #view: ClusterView;
  readonly #spreads = new Map<string, Spread>();

  constructor(
    view: ClusterView,
    readonly workload: WorkloadRef,
  ) {
    this.#view = view;
    this.placement = placementOf(view, workload);
    this.controller = controllerOf(view, workload);
    this.desiredReplicas = desiredReplicas(view, workload);
    this.pods = [...view.podsOf(workload)].filter((pod) => !isFinished(pod));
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

  /** The pods that the scheduler has refused, by name. */
  get refused(): PodRecord[] {
    return this.pods.filter((pod) => pod.refusal && isActive(pod)).sort(byName);
  }

  /** Whether pods of an earlier revision have yet to go. */
  get hasOldPods(): boolean {
    return this.pods.filter(isActive).length > (this.placement.revision?.pods.length ?? 0);
  }

  /** Whether a rollout is under way, and nothing says that it has stopped. */
  get rollingOut(): boolean {
    const { paused, stalled, strategy } = this.controller ?? {};
    return this.hasOldPods && !paused && !stalled && !strategy?.partition && strategy?.type !== 'OnDelete';
  }
}
