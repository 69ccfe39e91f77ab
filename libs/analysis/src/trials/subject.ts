import { isActive, type ClusterView, type PodRecord, type WorkloadRef } from '@bayplan/cluster';
import type { Work } from '@bayplan/common';
import type { KubectlTarget } from '@bayplan/format';
import { Simulation, type Action, type Policy } from '@bayplan/simulator';
import { EditTarget } from '../edits';
import type { JudgedFinding, RuleContext } from '../findings';
import { BY_NODE, byLabel, WorkloadFacts, type Topology } from '../spread';

/** Side effects are judged only where there are rules. */
export interface FixContext extends RuleContext {
  readonly kubectlTarget?: KubectlTarget;
  /** Set where only the first fix will be shown, so that the search may end there. */
  readonly bestFixOnly?: boolean;
  /** Leaves the other kind of change untried. */
  readonly only?: 'patches' | 'deletions';
}

/** One subject may place this many pods in all its simulations: fewer in a large cluster, where each costs more. */
const placementsFor = (view: ClusterView) => Math.max(400, Math.min(5000, Math.floor(400_000 / view.count('Node'))));

/** Something that the cluster must pass after a change, and that takes simulations of its own to tell. */
export interface Requirement {
  /** Says in a sentence that it is met. */
  readonly met: string;
  /** The domains that it is about. */
  readonly topologyKey: string;
  isMetIn(view: ClusterView): Work<boolean>;
}

/** A workload that changes are tried on. They are to clear the finding, or else just to leave none of its pods Pending. */
export class FixSubject extends EditTarget {
  maxPlacements: number;
  requirement: Requirement | undefined;
  /** Set where a node would come anyway, so that a change is worth making only if it needs none. */
  mustRunAtOnce = false;
  #placements = 0;

  constructor(
    workload: WorkloadRef,
    readonly context: FixContext,
    readonly finding?: JudgedFinding,
  ) {
    super(context.view, workload);
    this.maxPlacements = placementsFor(this.view);
  }

  /** It works on a fork, and counts toward `maxPlacements`. Each list of actions settles before the next. */
  *simulate(view: ClusterView, steps: readonly (readonly Action[])[], policy?: PolicyMaker): Work<Simulation> {
    const state = view.fork();
    const own: Policy = { scheduler: this.context.scheduler, messages: false, countsOnly: this.workload };
    const simulation = new Simulation(state, { ...own, ...policy?.(state) });
    for (const actions of steps) yield* simulation.run(...actions);
    this.#placements += simulation.attempts;
    return simulation;
  }

  get isSpent(): boolean {
    return this.#placements >= this.maxPlacements;
  }

  /** The domains that the finding is about. */
  get topology(): Topology {
    return byLabel(this.requirement?.topologyKey ?? this.finding?.evidence.crowding?.topologyKey ?? BY_NODE.key);
  }

  /** Whether the aim is to get pods running. That is worth some crowding, which is otherwise a harm. */
  get wantsPodsToRun(): boolean {
    return this.finding?.traits.some((trait) => trait === 'pending' || trait === 'loss') ?? true;
  }

  /** Its pods that are neither finished nor on their way out. */
  podsIn(view: ClusterView): PodRecord[] {
    return new WorkloadFacts(view, this.workload).pods.filter(isActive);
  }
}

/** Makes the policy for one simulation, which may look at that simulation's state. */
export type PolicyMaker = (state: ClusterView) => Policy;
