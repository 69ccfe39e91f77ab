import { objectKey, type ClusterView, type NodeRecord, type WorkloadRef } from '@bayplan/cluster';
import { addToGroup, byName, sortInSteps, type Work } from '@bayplan/common';
import type { SchedulerConfig } from '@bayplan/scheduler';
import { Simulation } from '@bayplan/simulator';
import { harmToWorkloads } from '../simulation/harm';
import { drainInTurn } from '../simulation/play';
import { destinationOf, failsJob, podOutcomesOf, type PodOutcome } from '../simulation/pod-outcomes';
import { reasonFor } from '../simulation/wording';
import { blocker, type Blocker } from './blockers';
import { WOULD_PREEMPT } from './wording';

export interface Move {
  pod: string;
  workload: WorkloadRef | null;
  toNode: string;
}

export interface Rehearsal {
  /** By the node that is drained. */
  readonly moves: ReadonlyMap<string, Move[]>;
  readonly failures: ReadonlyMap<string, Blocker>;
  /** Those that are without a running pod for a while. */
  readonly interrupted: WorkloadRef[];
}

function failureOf(each: PodOutcome, preemptors: ReadonlySet<string | undefined>): Blocker | undefined {
  const { pod, outcome, event } = each;
  if (preemptors.has(event.pod.uid)) return blocker(pod, 'may-not-fit', WOULD_PREEMPT);
  if (failsJob(each)) return blocker(pod, 'fails-job', reasonFor(each) ?? 'Its Job fails.');
  if (outcome === 'placed' || outcome === 'removed') return undefined;
  const code = outcome === 'blocked' ? 'budget' : outcome === 'unknown' ? 'not-modelled' : 'fits-nowhere';
  return blocker(pod, code, reasonFor(each) ?? 'Its replacement does not start.');
}

/** Runs the plan's what-if. The proof is only about the scheduler, and this asks the controllers and the budgets too. */
export function* rehearse(view: ClusterView, nodes: readonly NodeRecord[], config: SchedulerConfig): Work<Rehearsal> {
  const simulation = new Simulation(view.fork(), { scheduler: config, unreadyStaysUnready: true, autoscalers: false });
  yield* drainInTurn(simulation, nodes, 'Rehearsing the drains');
  yield { doing: 'Checking the rehearsal' };
  const outcomes = yield* sortInSteps(yield* podOutcomesOf(view, simulation), (a, b) => byName(a.pod, b.pod));
  const drained = new Set(nodes.map(({ name }) => name));
  const preemptors = new Set(outcomes.map(({ preemptedBy }) => preemptedBy?.pod.uid));
  const moves = new Map<string, Move[]>();
  const failures = new Map<string, Blocker>();
  for (const [i, each] of outcomes.entries()) {
    if (i % 512 === 0) yield;
    const { pod, workload = null } = each;
    if (pod.node === undefined || !drained.has(pod.node)) continue;
    const [failure, toNode] = [failureOf(each, preemptors), destinationOf(each)];
    if (failure && !failures.has(pod.node)) failures.set(pod.node, failure);
    if (toNode !== undefined) addToGroup(moves, pod.node, { pod: objectKey(pod), workload, toNode });
  }
  const down = (yield* harmToWorkloads(view, simulation, outcomes)).filter((row) => row.down).sort(byName);
  return { moves, failures, interrupted: down.map(({ namespace, kind, name }) => ({ namespace, kind, name })) };
}
