import {
  byName,
  groupBy,
  isActive,
  objectKey,
  podRequests,
  runningOn,
  type ClusterState,
  type ClusterView,
  type NodeRecord,
  type PodRecord,
  type Work,
  type WorkloadRef,
} from '@bayplan/cluster';
import { fitOf, type Fit, type SchedulerConfig } from '@bayplan/scheduler';
import { belongsToNode, replacementFor } from '../disruption';
import { blocker, budgetBlocker, type Blocker } from './blockers';

export interface Move {
  pod: string;
  workload: WorkloadRef | null;
  toNode: string;
}

export type Emptying = { moves: Move[]; blocker?: undefined } | { moves?: undefined; blocker: Blocker };

interface Placer {
  readonly config: SchedulerConfig;
  /** The nodes that may take pods. */
  readonly staying: ReadonlySet<string>;
  /** Picks one of them for a replacement pod. */
  choose(fit: Fit): string | undefined;
}

const MOST_NODES_EXPLAINED = 200;

/** "3 Insufficient cpu, 1 node(s) had untolerated taint", in the scheduler's words. */
function whyNowhere(fit: Fit, staying: ReadonlySet<string>): string {
  if (staying.size === 0) return 'No other node stays to take it.';
  const asked = [...staying].slice(0, MOST_NODES_EXPLAINED);
  const reasons = [...groupBy(asked, (name) => fit.refusals(name)[0]?.reason)]
    .sort(([, a], [, b]) => b.length - a.length)
    .map(([reason, nodes]) => (asked.length < staying.size ? reason : `${nodes.length} ${reason}`));
  return `It fits on none of the nodes that stay: ${reasons.slice(0, 3).join(', ')}.`;
}

const needsOthers = ({ spec }: PodRecord) =>
  Number(Boolean(spec.affinity?.podAffinity?.requiredDuringSchedulingIgnoredDuringExecution?.length));

/** Largest first, while there is most room; but a pod that must be beside others goes after them. */
export function podsToMove(view: ClusterView, node: NodeRecord): PodRecord[] {
  const size = ({ spec }: PodRecord) =>
    Math.max(0, ...Object.entries(podRequests(spec)).map(([name, amount]) => amount / (node.allocatable[name] || 1)));
  return view
    .load(node.name)
    .pods.filter((pod) => isActive(pod) && !belongsToNode(pod))
    .sort((a, b) => needsOthers(a) - needsOthers(b) || size(b) - size(a) || byName(a, b));
}

/** Evicts a node's pods one at a time, each once the last is running again. Where one cannot go, all is put back. */
export function* emptyNode(state: ClusterState, node: NodeRecord, placer: Placer): Work<Emptying> {
  const moves: Move[] = [];
  const evicted: PodRecord[] = [];
  const placed: PodRecord[] = [];
  const stoppedBy = (found: Blocker): Emptying => {
    for (const pod of placed) state.remove(pod);
    for (const pod of evicted) state.put(pod);
    return { blocker: found };
  };
  for (const pod of podsToMove(state, node)) {
    yield;
    const refusal = budgetBlocker(state, pod);
    if (refusal) return stoppedBy(refusal);
    const workload = state.workloadOf(pod) ?? null;
    const replacement = replacementFor(state, pod);
    state.remove(pod);
    evicted.push(pod);
    if (!replacement) continue;
    const fit = fitOf(state, replacement, placer.config);
    const to = placer.choose(fit);
    if (to === undefined) return stoppedBy(blocker(pod, 'fits-nowhere', whyNowhere(fit, placer.staying)));
    // The replacement of an unready pod is no likelier to be ready, so it lends its budget nothing.
    const running = { ...runningOn(replacement, to), ready: pod.ready };
    state.put(running);
    placed.push(running);
    moves.push({ pod: objectKey(pod), workload, toNode: to });
  }
  return { moves };
}
