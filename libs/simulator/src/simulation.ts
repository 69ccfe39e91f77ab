import type { ClusterState, ClusterView, Transition, WorkloadRef } from '@bayplan/cluster';
import type { Work } from '@bayplan/common';
import { act, type Action } from './actions';
import { ControlPlane } from './control-plane';
import type { SimulationEvent } from './core/events';
import type { Policy } from './core/policy';
import type { Replicas } from './core/replica-counts';

/** What a cluster's control plane would do. Starting one costs the same at any size of cluster. */
export class Simulation {
  readonly #plane: ControlPlane;

  /** It changes the state that it is given, so give it a fork, or `undo` it afterwards. */
  constructor(
    state: ClusterState,
    readonly policy: Policy = {},
  ) {
    this.#plane = new ControlPlane(state, policy);
  }

  /** The cluster as it is by now. */
  get view(): ClusterView {
    return this.#plane.api.view;
  }

  /** All that has happened, in order. */
  get events(): readonly SimulationEvent[] {
    return this.#plane.api.events;
  }

  /** Every write, in order. */
  get changes(): readonly Transition[] {
    return this.#plane.api.journal;
  }

  /** How often the scheduler was asked, which is most of a simulation's cost. */
  get attempts(): number {
    return this.#plane.scheduler.attempts;
  }

  /** Takes the actions at one instant, and lets the cluster settle. Gives the events of this run. */
  *run(...actions: readonly Action[]): Work<SimulationEvent[]> {
    const earlier = this.events.length;
    for (const action of actions) yield* act(this.#plane, action);
    yield* this.#plane.settle();
    return this.events.slice(earlier);
  }

  /** The fewest that the workload has had at any instant. */
  fewestReplicas(workload: WorkloadRef): Replicas {
    return this.#plane.replicaCounts.fewest(workload);
  }

  /** The same as differences, which cost nothing however many replicas it has. */
  gainInReplicas(workload: WorkloadRef): { readonly now: number; readonly lowest: number } {
    return this.#plane.replicaCounts.gain(workload);
  }

  /** Puts the state back as it was. The simulation cannot be run again. */
  undo(): void {
    this.#plane.api.undo();
  }
}

/** Runs the actions on a fork of the view. */
export function* simulate(view: ClusterView, actions: readonly Action[], policy?: Policy): Work<Simulation> {
  const simulation = new Simulation(view.fork(), policy);
  yield* simulation.run(...actions);
  return simulation;
}
