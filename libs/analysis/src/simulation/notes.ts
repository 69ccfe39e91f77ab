// What a what-if assumes or leaves out, where that bears on it.
import {
  controllerOf,
  isActive,
  isDaemonPod,
  revisionOf,
  workloadKey,
  type ClusterView,
  type WorkloadRef,
} from '@bayplan/cluster';
import { groupBy, type NamespaceSet, type Work } from '@bayplan/common';
import { formatDuration, listed } from '@bayplan/format';
import {
  hpasOf,
  type NodeEvent,
  type RolloutObstacle,
  type Simulation,
  type SimulationEvent,
} from '@bayplan/simulator';
import { describeUnmodelled } from '../wording';
import { notesOnAutoscalers } from './new-nodes';
import type { PodOutcome } from './pod-outcomes';

const OBSTACLES: Record<RolloutObstacle, (kind: string) => string> = {
  'cron-job': () => 'a CronJob has no pods until its next run',
  paused: () => 'it is paused',
  'on-delete': () => 'its update strategy is OnDelete',
  'never-replaces': (kind) => `a ${kind} does not replace its pods`,
};

function* onEvent(before: ClusterView, after: ClusterView, event: SimulationEvent): Generator<string> {
  const staged = event.type === 'rollout-rested' ? event.staged : undefined;
  const unmodelled = staged && describeUnmodelled(staged, staged.progress?.step);
  if (unmodelled) yield unmodelled;
  if (event.type === 'node-drained') {
    const { name, ready } = event.node;
    if (!ready) yield `${name} is not Ready, so its pods cannot end, and a real drain waits for them.`;
  } else if (event.type === 'eviction-refused' || (event.type === 'evicted' && event.by === 'eviction-api')) {
    if (!event.pod.owner) yield 'kubectl drain needs --force for pods without a controller.';
    if (event.pod.spec.localStorage) {
      yield 'Data in emptyDir and hostPath volumes does not move; kubectl drain needs --delete-emptydir-data for the former.';
    }
  } else if (event.type === 'scaled') {
    const { workload } = event;
    const isNew = before.podsOf(workload).size + before.controllersOf(workload).size === 0;
    const [hpa] = isNew ? [] : hpasOf(after, workload);
    if (hpa) yield `The autoscaler ${hpa.name} sets the replicas of ${workload.name}, and may undo the scaling.`;
  } else if (event.type === 'not-rolled-out') {
    const { workload, obstacle } = event;
    yield `The new pod template of ${workloadKey(workload)} reaches no running pod: ${OBSTACLES[obstacle](workload.kind)}.`;
  } else if (event.type === 'rollout-rested' && event.finished && event.mayStall) {
    yield `The old pods' anti-affinity keeps new pods of ${event.workload.name} out, and they may stay Pending for minutes after the old ones have gone.`;
  } else if (event.type === 'rollout-rested' && !event.finished) {
    yield* onAbandonedRevision(after, event.workload);
  }
}

function* onAbandonedRevision(view: ClusterView, workload: WorkloadRef): Generator<string> {
  const set = controllerOf(view, workload);
  if (set?.kind !== 'StatefulSet' || set.parallelPodManagement) return;
  const stuck = [...view.podsOf(workload)].filter(
    (pod) => isActive(pod) && !pod.ready && revisionOf(pod) !== set.updateRevision,
  );
  if (stuck.length === 0) return;
  yield `The StatefulSet ${set.name} waits for ever on a pod of an earlier revision that is not Ready. Delete ${listed(stuck.map(({ name }) => name).sort())} to let its rollout go on.`;
}

/** A pace that delays no pod by more than this is not worth a note. */
const NOTABLE_DELAY_SECONDS = 300;

function* onLostNodes(events: readonly SimulationEvent[], pods: readonly PodOutcome[]): Generator<string> {
  const lost = events.filter((event): event is NodeEvent => event.type === 'node-lost');
  if (lost.length === 0) return;
  if (events.some((event) => event.type === 'evicted' && event.by === 'node-lifecycle'))
    yield 'Pods on a lost node are evicted when their toleration runs out, after five minutes by default.';
  if (pods.some(({ displaced, pod }) => displaced && pod.spec.topologySpreadConstraints))
    yield 'Lost nodes stay in the cluster, tainted, and still count as spread domains.';
  for (const [{ state, seconds, zone }, own] of groupBy(lost, ({ pace }) => pace)) {
    const delay = (own.length - 1) * seconds;
    if (!Number.isFinite(delay) || delay <= NOTABLE_DELAY_SECONDS) continue;
    const why = state === 'slowed' ? 'With so many nodes down, Kubernetes slows to' : 'Kubernetes evicts from';
    yield `${why} one more node every ${seconds} seconds${zone === undefined ? '' : ` in zone ${zone}`}, so the last pods leave ${formatDuration(delay * 1000)} after the first.`;
  }
}

const addsPod = (event: SimulationEvent) => event.type === 'created' && !event.replaces && !isDaemonPod(event.pod);

export function* notesOn(
  before: ClusterView,
  simulation: Simulation,
  pods: readonly PodOutcome[],
  visible: NamespaceSet,
): Work<string[]> {
  const { view, events } = simulation;
  const notes = new Set<string>();
  for (const [i, event] of events.entries()) {
    const isShown = !('workload' in event) || visible.has(event.workload.namespace);
    for (const note of isShown ? onEvent(before, view, event) : []) notes.add(note);
    if (i % 512 === 0) yield;
  }
  if (!view.wasRead('ResourceQuota') && events.some(addsPod))
    notes.add('Resource quotas were not read, and may refuse new pods.');
  const aboutLosses = [...onLostNodes(events, pods)];
  yield;
  return [...notes, ...aboutLosses, ...notesOnAutoscalers(simulation, pods)];
}
