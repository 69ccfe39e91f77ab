import {
  isFinished,
  isTerminating,
  PREEMPTED,
  updatedPod,
  type ClusterRecord,
  type ClusterState,
  type ClusterView,
  type PodRecord,
  type Transition,
} from '@bayplan/cluster';
import { withSiblingsMarks } from '../objects/eviction-marks';
import type { Actor } from './actor';
import { PodAdmission } from './admission';
import { Clock } from './clock';
import type { Removal, SimulationEvent } from './events';

/** The reason of the pod's DisruptionTarget condition. */
function disruptionOf(removal: Removal): string | undefined {
  if (removal.type === 'deleted') return undefined;
  if (removal.type === 'preempted') return PREEMPTED;
  return removal.by === 'eviction-api' ? 'EvictionByEvictionAPI' : 'DeletionByTaintManager';
}

/** The only writer of a simulation's state. Every actor hears of each write, and of each event. */
export class ApiServer {
  readonly clock = new Clock();
  readonly events: SimulationEvent[] = [];
  readonly #journal: Transition[] = [];
  readonly #onChange: ((transition: Transition) => void)[] = [];
  readonly #onEvent: ((event: SimulationEvent) => void)[] = [];
  readonly #state: ClusterState;
  readonly #admission: PodAdmission;

  constructor(state: ClusterState) {
    this.#state = state;
    this.#admission = new PodAdmission(state);
  }

  get view(): ClusterView {
    return this.#state;
  }

  /** Every write so far, in order. */
  get journal(): readonly Transition[] {
    return this.#journal;
  }

  watch(actor: Actor): void {
    if (actor.changed) this.#onChange.push(actor.changed.bind(actor));
    if (actor.heard) this.#onEvent.push(actor.heard.bind(actor));
  }

  announce(event: SimulationEvent): void {
    this.events.push(event);
    for (const heard of this.#onEvent) heard(event);
  }

  put(record: ClusterRecord): void {
    this.#tell(this.#state.put(record));
  }

  remove(record: ClusterRecord): void {
    this.#tell(this.#state.remove(record));
  }

  /** The pod as it is now. Undefined once it has gone, even if another has its name. */
  current({ namespace, name, uid }: PodRecord): PodRecord | undefined {
    const pod = this.#state.get('Pod', namespace, name);
    return pod?.uid === uid ? pod : undefined;
  }

  /** As a dry run, which nobody hears of. */
  wouldCreate(draft: PodRecord): boolean {
    return this.#admission.judge(draft).pods > 0;
  }

  /** Gives the pod as it was admitted, or undefined where it was refused. */
  createPod(draft: PodRecord, replaces?: PodRecord): PodRecord | undefined {
    const { spec, pods, refusal, doubt } = this.#admission.judge(draft);
    if (refusal && pods === 0) {
      this.announce({ type: 'not-created', pod: draft, replaces, ...refusal });
      return undefined;
    }
    const pod = withSiblingsMarks(this.#state, spec === draft.spec ? draft : updatedPod(draft, { spec }), replaces);
    this.put(pod);
    this.announce({ type: 'created', pod, replaces });
    if (doubt) this.announce({ type: 'unchecked', pod, what: doubt });
    return pod;
  }

  /** A pod on a node stays, terminating, until its kubelet confirms the end. `force` does not wait for that. */
  deletePod(pod: PodRecord, removal: Removal, force = false): void {
    this.announce({ pod, ...removal });
    if (force || pod.node === undefined || isFinished(pod)) this.remove(pod);
    else if (!isTerminating(pod)) {
      this.put(updatedPod(pod, { ready: false, deletionAt: this.clock.now, disruption: disruptionOf(removal) }));
    }
  }

  /** Takes back every write, and tells nobody. */
  undo(): void {
    for (const { before, after } of this.#journal.splice(0).reverse()) {
      if (before) this.#state.put(before);
      else if (after) this.#state.remove(after);
    }
  }

  #tell(transitions: readonly Transition[]): void {
    for (const transition of transitions) {
      this.#journal.push(transition);
      this.#admission.changed(transition);
      for (const changed of this.#onChange) changed(transition);
    }
  }
}
