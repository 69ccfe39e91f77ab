// A rollout that hangs on a Pending pod meets two rules. Only the one that names the mistake is told.
import { imaginedPod, isActive, sameWorkload, updatedPod, type ClusterView, type WorkloadRef } from '@bayplan/cluster';
import type { Work } from '@bayplan/common';
import { fitOf, type SchedulerConfig } from '@bayplan/scheduler';
import { isAtLeast } from '../findings';
import { surgePodOf } from '../findings/surge';
import { WorkloadFacts } from '../spread';
import type { Held } from './outcome';

/** How many of the replicas that the new revision lacks would fit if the old pods were gone. */
function* roomWithoutOldPods(
  view: ClusterView,
  workload: WorkloadRef,
  scheduler: SchedulerConfig | undefined,
): Work<'none' | 'some' | 'all' | undefined> {
  const facts = new WorkloadFacts(view, workload);
  const waiting = facts.hasOldPods ? surgePodOf(view, facts) : undefined;
  if (!waiting) return undefined;
  const newPods = new Set(facts.placement.revision?.pods);
  const state = view.fork();
  for (const pod of facts.pods) if (!newPods.has(pod)) state.remove(pod);
  const lacking = facts.wantedReplicas - [...newPods].filter((pod) => isActive(pod) && pod.node !== undefined).length;
  for (let placed = 0; placed < lacking; placed++) {
    const pod = imaginedPod(waiting.namespace, `${waiting.name}~${placed}`, waiting);
    const node = fitOf(state, pod, scheduler).first();
    if (node === undefined) return placed === 0 ? 'none' : 'some';
    state.put(updatedPod(pod, { node }));
    yield;
  }
  return 'all';
}

/** Both stay where the rollout hangs and its replicas would not all fit either. The more severe one always stays. */
export function* oneForEachHang<H extends Held>(all: readonly H[], scheduler: SchedulerConfig | undefined): Work<H[]> {
  const dropped = new Set<H>();
  for (const hang of all.filter(({ finding }) => finding.rule === 'rollout-will-block')) {
    const { workload } = hang.finding;
    if (!workload) continue;
    const pending = all.find(
      ({ finding }) => finding.rule === 'unschedulable' && finding.workload && sameWorkload(workload, finding.workload),
    );
    const room = pending && (yield* roomWithoutOldPods(pending.view, workload, scheduler));
    if (!pending || !room || room === 'some') continue;
    const [kept, other] = room === 'all' ? [hang, pending] : [pending, hang];
    if (isAtLeast(kept.finding.severity, other.finding.severity)) dropped.add(other);
  }
  return all.filter((held) => !dropped.has(held));
}
