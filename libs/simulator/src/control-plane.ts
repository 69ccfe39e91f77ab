import { isFinished, type ClusterState, type NodeRecord } from '@bayplan/cluster';
import type { Work } from '@bayplan/common';
import { AttachDetach } from './actors/attach-detach';
import { NodeAutoscalers } from './actors/autoscalers/node-autoscalers';
import { NodeRemovals } from './actors/autoscalers/scale-down/node-removals';
import { CreationRetries } from './actors/creation-retries';
import { DaemonSets } from './actors/daemon-set';
import { Disruptions } from './actors/disruption';
import { Evictions } from './actors/eviction';
import { Jobs } from './actors/job';
import { Kubelets } from './actors/kubelet';
import { NodeLifecycle } from './actors/node-lifecycle';
import { ReplicaSets } from './actors/replica-set';
import { Rollouts } from './actors/rollouts';
import { Scheduler } from './actors/scheduler';
import { SchedulingQueue } from './actors/scheduling-queue';
import { StatefulSets } from './actors/stateful-set';
import type { Actor, Move } from './core/actor';
import { ApiServer } from './core/api-server';
import type { Launch } from './core/events';
import { TURNS, USUAL_ORDERING, type Ordering, type Turn } from './core/ordering';
import type { Policy } from './core/policy';
import { ReplicaCounts } from './core/replica-counts';
import { rolloutOf, type Rollout } from './objects/next-revision';

const DEFAULT_HORIZON_MS = 3_600_000;

/** Every actor, and the loop that lets them take turns. A new actor is added here. */
export class ControlPlane {
  readonly api: ApiServer;
  readonly replicaCounts: ReplicaCounts;
  readonly scheduler: Scheduler;
  readonly queue: SchedulingQueue;
  readonly kubelets: Kubelets;
  readonly evictions: Evictions;
  readonly nodeLifecycle: NodeLifecycle;
  readonly creationRetries: CreationRetries;
  readonly replicaSets: ReplicaSets;
  readonly statefulSets: StatefulSets;
  readonly daemonSets: DaemonSets;
  readonly rollouts: Rollouts;
  readonly autoscalers: NodeAutoscalers;
  readonly nodeRemovals: NodeRemovals;
  /** Within a turn, the first that can move does. */
  readonly #actors: Actor[] = [];
  /** Those that take part in each turn. */
  readonly #moves: Record<Turn, Move[]> = { create: [], remove: [], bind: [], start: [], exit: [] };
  readonly #ordering: Ordering;
  readonly #horizonMs: number;

  constructor(state: ClusterState, policy: Policy) {
    const api = (this.api = new ApiServer(state));
    this.#ordering = policy.ordering ?? USUAL_ORDERING;
    this.#horizonMs = policy.horizonMs ?? DEFAULT_HORIZON_MS;
    const rollouts = new Rollouts(api, this.#ordering);
    this.replicaCounts = this.#add(new ReplicaCounts(state, policy.countsOnly));
    this.scheduler = new Scheduler(api, policy);
    this.queue = this.#add(new SchedulingQueue(api, this.scheduler, this.#ordering));
    const volumes = this.#add(new AttachDetach(api, (pod) => this.kubelets.adopt(pod)));
    this.kubelets = this.#add(new Kubelets(api, policy, volumes.mustWait));
    this.evictions = this.#add(new Evictions(api, this.#ordering));
    this.nodeLifecycle = this.#add(new NodeLifecycle(api));
    this.#add(new Disruptions(api));
    this.creationRetries = this.#add(new CreationRetries(api));
    this.#add(new Jobs(api));
    this.replicaSets = this.#add(new ReplicaSets(api, this.#ordering, rollouts.replacesItself));
    this.statefulSets = this.#add(
      new StatefulSets(api, rollouts.replacesItself, (set) => this.rollOut(rolloutOf(state, set))),
    );
    this.daemonSets = this.#add(new DaemonSets(api));
    this.rollouts = this.#add(rollouts);
    this.autoscalers = this.#add(new NodeAutoscalers(api, policy, (...args) => this.addNodes(...args)));
    this.nodeRemovals = new NodeRemovals(api, policy, this);
  }

  *addNodes(nodes: readonly NodeRecord[], like?: NodeRecord, launch?: Launch): Work<void> {
    const { api } = this;
    const drivers = like && api.view.get('CSINode', '', like.name);
    for (const node of nodes) {
      if (drivers) api.put({ ...drivers, uid: node.uid, name: node.name });
      api.put(node);
      api.announce({ type: 'node-added', node, launch });
      yield;
    }
    yield* this.daemonSets.coverNodes(nodes, like);
  }

  /** The workload's pods that are on their way in or out already are a part of it. */
  rollOut(rollout: Rollout): void {
    this.creationRetries.withdraw(rollout.workload, 'rollout');
    this.statefulSets.handOver(rollout.workload);
    this.rollouts.begin(rollout);
    for (const pod of this.api.view.podsOf(rollout.workload)) {
      if (isFinished(pod)) continue;
      if (pod.node === undefined) this.queue.add(pod);
      else this.kubelets.adopt(pod);
    }
  }

  /** Runs until nothing moves, or to the horizon. */
  *settle(): Work<void> {
    const { clock } = this.api;
    const horizon = clock.now + this.#horizonMs;
    while ((yield* this.#move()) || (yield* clock.advance(horizon))) yield;
    for (const actor of this.#actors) if (actor.rest) yield* actor.rest();
  }

  *#move(): Work<boolean> {
    for (const turn of this.#ordering.turns()) {
      for (const move of this.#moves[turn]) if (yield* move()) return true;
    }
    return false;
  }

  #add<A extends Actor>(actor: A): A {
    this.#actors.push(actor);
    for (const turn of TURNS) if (actor[turn]) this.#moves[turn].push(actor[turn].bind(actor));
    this.api.watch(actor);
    return actor;
  }
}
