// What a step does to the workloads whose pods it removes, on purpose or by preemption.
import { distinctWorkloads, objectKey, type ClusterView, type WorkloadRef } from '@bayplan/cluster';
import { sumOf } from '@bayplan/common';
import { budgetsOf, budgetStatus, isHealthy, type Simulation } from '@bayplan/simulator';
import { replicasNeeded, WorkloadFacts } from '../spread';
import type { Setting } from './setting';

/** Those that lose or gain a pod. */
export function workloadsTouchedIn(before: ClusterView, { events, view }: Simulation): WorkloadRef[] {
  const workloads = events.flatMap((event) => {
    if (event.type === 'bound') return view.workloadOf(event.pod) ?? [];
    return ((event.type === 'deleted' || event.type === 'preempted') && before.workloadOf(event.pod)) || [];
  });
  return distinctWorkloads(workloads);
}

const readyIn = (view: ClusterView, workload: WorkloadRef) =>
  sumOf(view.podsOf(workload), (pod) => Number(isHealthy(view, pod)));

/** The budgets count as they are today: a step that loosens one is for drains, and buys the plan nothing. */
function overdrawnBudget({ context }: Setting, before: ClusterView, facts: WorkloadFacts, dip: number) {
  const [pod] = facts.pods;
  return (pod ? budgetsOf(context.view, pod) : []).find(
    (budget) => budgetStatus(before, { ...budget, disruptionsAllowed: undefined }).disruptionsAllowed < dip,
  );
}

/** The harm of having only that few pods Ready for a time. It reads on from "Its fix would". */
export function harmOfDip(
  setting: Setting,
  before: ClusterView,
  workload: WorkloadRef,
  fewest: number,
): string | undefined {
  const [facts, name, ready] = [new WorkloadFacts(before, workload), objectKey(workload), readyIn(before, workload)];
  if (facts.isPlaceholder || fewest >= ready) return undefined;
  if (facts.placement.hasSpread && fewest < replicasNeeded(facts) && ready >= replicasNeeded(facts))
    return `stop ${name} from serving for a time`;
  const budget = overdrawnBudget(setting, before, facts, ready - fewest);
  return budget && `take down more pods of ${name} than the disruption budget ${objectKey(budget)} allows`;
}

function harmTo(setting: Setting, before: ClusterView, simulation: Simulation, workload: WorkloadRef) {
  const { isPlaceholder, wantedReplicas } = new WorkloadFacts(before, workload);
  return !isPlaceholder && readyIn(simulation.view, workload) < Math.min(readyIn(before, workload), wantedReplicas)
    ? `leave ${objectKey(workload)} short of replicas`
    : harmOfDip(setting, before, workload, simulation.fewestReplicas(workload).ready);
}

/** What a plan must never do. It reads on from "Its fix would". */
export function harmIn(setting: Setting, before: ClusterView, simulation: Simulation): string | undefined {
  for (const event of simulation.events) {
    const isLost =
      event.type === 'preempted' && !before.workloadOf(event.pod) && !simulation.view.workloadOf(event.pod);
    if (isLost) return `preempt ${objectKey(event.pod)}, which nothing would start again`;
    if (event.type === 'job-failed') return `fail the Job of ${objectKey(event.pod)}`;
  }
  const harms = workloadsTouchedIn(before, simulation).map((workload) => harmTo(setting, before, simulation, workload));
  return harms.find((harm) => harm !== undefined);
}
