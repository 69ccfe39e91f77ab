// The sentences of a what-if.
import { hasSpread, isDaemonPod, objectKey, workloadKey, type ClusterView, type PodRecord } from '@bayplan/cluster';
import { EVERY_NAMESPACE, type NamespaceSet } from '@bayplan/common';
import { agree, counted, listed, shortNodeName } from '@bayplan/format';
import { describeRefusal } from '@bayplan/scheduler';
import { isReplacedByName, type EvictionPace, type PodEvent, type Simulation } from '@bayplan/simulator';
import {
  describeEvictionRefusal,
  describeHold,
  describeJobFailure,
  describeNotCreated,
  describeOutlook,
  describeUnknown,
} from '../wording';
import { describeDoubts, whyUnknown } from './doubts';
import { countOf, overallVerdict, verdictOn, withoutMajority, type WorkloadHarm } from './harm';
import { describeWaitForNodes, type NewNode } from './new-nodes';
import { isLostForGood, isRolled, mayGetNode, waitsForVolume, type PodOutcome } from './pod-outcomes';

/** "2 pods fit", "1 pod fits". */
const doing = (count: number, noun: string, singular: string, plural: string) =>
  `${counted(count, noun)} ${count === 1 ? singular : plural}`;

const MAX_SENTENCES = 2;
const MAX_NAMED = 2;

const names = (rows: readonly WorkloadHarm[]) => listed(rows.map(objectKey), MAX_NAMED);

/** Follows their count: all of a few, or else the worst hit. */
function namedAmong(rows: readonly WorkloadHarm[], visible: NamespaceSet): string {
  const own = rows.filter(({ namespace }) => visible.has(namespace));
  if (own.length === 0) return rows.length === 1 ? ', in another team' : ', all in other teams';
  return rows.length > Math.min(MAX_NAMED, own.length) ? `, such as ${names(own.slice(0, 1))}` : `: ${names(own)}`;
}

/** The worst that befalls workloads, and the worst that befalls pods. The answer's lists have the rest. */
export function summarise(
  before: ClusterView,
  simulation: Simulation,
  pods: readonly PodOutcome[],
  workloads: readonly WorkloadHarm[],
  newNodes: readonly NewNode[],
  visible = EVERY_NAMESPACE,
): string {
  const named = (rows: readonly WorkloadHarm[]) => namedAmong(rows, visible);
  const outvoted = withoutMajority(simulation.view, workloads);
  const down = workloads.filter((row) => row.down);
  const out = down.filter((row) => verdictOn(row) === 'outage');
  const interrupted = down.filter((row) => row.worstCase !== 'outage');
  const ailing = new Set(
    pods.flatMap(({ staysUnready, workload }) => (staysUnready && workload ? workloadKey(workload) : [])),
  );
  const alreadyDown = workloads.filter((row) => row.replicasBefore === 0 && ailing.has(workloadKey(row)));
  const hung = workloads.filter((row) => row.rolloutHangs && row.mayGetNode === 0);
  const [placed, stranded, waiting] = [countOf(pods, 'placed'), countOf(pods, 'stranded'), countOf(pods, 'waiting')];
  const blocked = countOf(pods, 'blocked');
  const failed = workloads.filter(({ jobFails }) => jobFails);
  const uncreated = pods.filter(({ outcome, event }) => outcome === 'stranded' && event.type === 'not-created').length;
  const overQuota = pods.every(({ event }) => event.type !== 'not-created' || 'quota' in event);
  const held = pods.filter((it) => it.outcome === 'stranded' && waitsForVolume(it)).length;
  const unfit = stranded - uncreated - held - pods.filter(mayGetNode).length;
  const late = pods.filter(({ onNewNode, outcome }) => onNewNode && outcome === 'placed').length;
  const unready = pods.filter(({ staysUnready }) => staysUnready).length;
  const preempted = pods.filter(({ preemptedBy }) => preemptedBy).length;
  const bare = pods.filter(isLostForGood).length;
  const replaced = pods.filter(isRolled).length;
  const removed = pods.filter((it) => it.outcome === 'removed' && !isRolled(it) && hasSpread(it.pod)).length;
  const ofWorkloads = [
    out.length > 0 && `${doing(out.length, 'workload', 'goes down and stays', 'go down and stay')} down${named(out)}.`,
    outvoted.length > 0 &&
      `${names(outvoted)} ${agree(outvoted.length, 'is', 'are')} left without a majority, and down if ${agree(outvoted.length, 'it needs', 'they need')} one.`,
    hung.length > 0 &&
      (hung.length === 1
        ? `The rollout of ${names(hung)} never finishes.`
        : `${counted(hung.length, 'rollout')} never finish${named(hung)}.`),
    interrupted.length > 0 &&
      `${doing(interrupted.length, 'workload', 'is', 'are')} down until new pods start${named(interrupted)}.`,
  ].filter((sentence) => sentence !== false);
  const ofPods = [
    blocked > 0 && `Disruption budgets block the drain, and ${doing(blocked, 'pod', 'stays', 'stay')}.`,
    failed.length > 0 && `${doing(failed.length, 'Job', 'fails', 'fail')}${named(failed)}.`,
    unfit > 0 && `${doing(unfit, 'pod', 'fits', 'fit')} nowhere.`,
    held > 0 && `${counted(held, 'pod')} cannot start, because a ReadWriteOnce volume is attached to another node.`,
    uncreated > 0 && `${doing(uncreated, 'pod', 'is', 'are')} not created${overQuota ? ', because of a quota' : ''}.`,
    waiting > 0 && `${doing(waiting, 'pod', 'waits', 'wait')} until the lost nodes are deleted.`,
    bare > 0 && `${doing(bare, 'pod', 'has no controller and is', 'have no controller and are')} gone for good.`,
    preempted > 0 && `${doing(preempted, 'pod', 'is', 'are')} preempted to make room.`,
    placed > late && `${doing(placed - late, 'pod', 'finds', 'find')} a node${late > 0 ? ' at once' : ''}.`,
    replaced > 0 && `${doing(replaced, 'old pod', 'is', 'are')} replaced.`,
    removed > 0 && `${doing(removed, 'pod', 'is', 'are')} removed.`,
  ].filter((sentence) => sentence !== false);
  // Without these, a verdict of no harm would pass for good news.
  const ofAilments = [
    unready > 0 && `${doing(unready, 'pod', 'does', 'do')} not become Ready on the new node.`,
    alreadyDown.length > 0 && `${names(alreadyDown)} ${agree(alreadyDown.length, 'is', 'are')} down already.`,
  ].filter((sentence) => sentence !== false);
  const told = [...ofWorkloads.slice(0, 1), ...ofPods].slice(0, MAX_SENTENCES);
  const sentences = [...told, ...describeWaitForNodes(before, newNodes, pods), ...ofAilments];
  const doubts = describeDoubts(pods, workloads, visible);
  const isUnknown = overallVerdict(pods, workloads) === 'unknown';
  return (isUnknown ? [...doubts, ...sentences] : [...sentences, ...doubts]).join(' ') || 'No pod has to move.';
}

function whyNotReplaced(pod: PodRecord): string {
  if (pod.mirror) return 'A static pod goes with its node.';
  return isDaemonPod(pod) ? 'A DaemonSet pod goes with its node.' : 'It has no controller to replace it.';
}

const DELETIONS = {
  user: undefined,
  'scale-down': 'The workload is scaled down.',
  rollout: 'The new revision replaces it.',
  'failed-job': 'Its Job has failed, and ends it.',
  deselected: 'The DaemonSet does not select its node any more.',
};

/** Undefined for an event that is not what keeps a pod from running. */
function whyStuck(event: PodEvent): string | undefined {
  switch (event.type) {
    case 'refused':
      return event.message || undefined;
    case 'not-created':
      return describeNotCreated(event);
    case 'unknown':
      return describeUnknown(event);
    case 'job-failed':
      return describeJobFailure(event);
    case 'eviction-refused':
      return `It cannot be evicted: ${describeEvictionRefusal(event.refusal)}.`;
    case 'cannot-start':
      if (event.hold)
        return `It is bound to ${shortNodeName(event.node)}, and does not start. ${describeHold(event.hold)}`;
      return event.refusal
        ? `The kubelet refuses it: ${shortNodeName(event.node)} ${describeRefusal(event.refusal)}.`
        : `It tolerates a lost node's taints, so it can be bound to ${shortNodeName(event.node)} and never start.`;
    default:
      return undefined;
  }
}

function whyStopped({ state, zone, down, nodes }: EvictionPace): string {
  if (state === 'all-down') return 'With every node down, Kubernetes evicts no pod.';
  const where = zone === undefined ? '' : ` in zone ${zone}`;
  return `With ${down} of ${counted(nodes, 'node')} down${where}, Kubernetes stops evicting pods, so it is not replaced until its node is deleted.`;
}

function whyLeft(event: PodEvent): string {
  const { pod } = event;
  if (isReplacedByName(pod))
    return `A ${pod.owner?.kind} does not replace a pod on an unreachable node until the node is deleted.`;
  if (event.type !== 'left-on-lost-node')
    return 'Its Job replaces a pod only once that has ended, which on an unreachable node is when the node is deleted.';
  return event.stopped
    ? whyStopped(event.stopped)
    : 'It tolerates an unreachable node for over an hour, so it is not replaced until the node is deleted.';
}

function whyWaiting(pod: PodOutcome): string {
  const { event, later, doubts } = pod;
  if (event.type === 'refused')
    return 'A pod that stays Terminating on a lost node keeps it out, until that node is deleted.';
  if (event.type === 'cannot-start' && event.hold)
    return `${describeHold(event.hold)} It comes free six minutes after that node is deleted.`;
  const why = whyLeft(event);
  const stuck = later && whyStuck(later);
  if (!stuck) return doubts.length > 0 ? `${why} Whether it runs then is not known. ${whyUnknown(pod)}` : why;
  return later.type === 'refused'
    ? `${why} Even then it fits nowhere: ${stuck}`
    : `${why} Even then it does not start. ${stuck}`;
}

function describeOutcome(pod: PodOutcome): string | undefined {
  const { outcome, event } = pod;
  if (outcome === 'waiting') return whyWaiting(pod);
  if (outcome === 'unknown') return whyUnknown(pod);
  if (pod.staysUnready) return 'Its revision fails where it runs now, so it is not taken to become Ready.';
  if (outcome === 'removed' && event.type !== 'job-failed')
    return (event.type === 'deleted' ? DELETIONS[event.by] : undefined) ?? whyNotReplaced(pod.pod);
  return event.type === 'bound' && event.pod.node !== undefined ? 'Its manifest names the node.' : whyStuck(event);
}

export function reasonFor(pod: PodOutcome): string | null {
  const { preemptedBy, outlook } = pod;
  const aboutNodes = outlook && outlook.answer !== 'comes' && describeOutlook(outlook);
  const preemptor =
    preemptedBy && (preemptedBy.workload ? `a pod of ${objectKey(preemptedBy.workload)}` : objectKey(preemptedBy.pod));
  return (
    [preemptor && `It is preempted for ${preemptor}.`, describeOutcome(pod), aboutNodes].filter(Boolean).join(' ') ||
    null
  );
}
