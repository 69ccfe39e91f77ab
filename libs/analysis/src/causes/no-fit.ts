import {
  hasSpread,
  HOSTNAME_LABEL,
  isActive,
  isInjected,
  newestRevision,
  revisionOf,
  sameWorkload,
  selectsNode,
  type ClusterView,
  type PodRecord,
} from '@bayplan/cluster';
import { groupBy, type Work } from '@bayplan/common';
import { fitOf, isAboutRoom, type Refusal, type SchedulerConfig } from '@bayplan/scheduler';
import { nodeOutlookFor, nodesAwaitedBy } from '@bayplan/simulator';
import { eligibleNodes } from '../spread';
import { coverageOf } from '../spread/placement-rules';
import { ineligibilityOf, unavailabilityOf } from './eligibility';
import { refusedBy, type Obstacle } from './obstacle';
import { byCause, type CauseContext, type Reason } from './reason';
import { winnersWithoutOldPods } from './replay';

const NODES_PER_STEP = 256;
const MAX_SPECS = 3;

const isUnavailability = ({ kind }: Refusal) => kind === 'cordoned' || kind === 'taint';

/** A hard rule that no amount of free room would satisfy. Undefined for any other refusal. */
function deadEndOf(view: ClusterView, pod: PodRecord, refusal: Refusal): Reason | undefined {
  const workload = view.workloadOf(pod);
  const isSibling = (other: PodRecord) => workload !== undefined && sameWorkload(view.workloadOf(other), workload);
  const eligible = eligibleNodes(view, pod.spec);
  const onePer = (topologyKey: string, hostPort?: number): Reason | undefined => {
    const domains = coverageOf(eligible, topologyKey).values.size;
    const siblings = workload ? [...view.podsOf(workload)].filter((other) => other !== pod && isActive(other)) : [];
    if (siblings.length < domains) return undefined;
    return { type: 'one-per-domain', code: 'too-few-nodes', certain: true, topologyKey, domains, hostPort };
  };
  if (refusal.kind === 'host-port' && isSibling(refusal.holder)) return onePer(HOSTNAME_LABEL, refusal.port.port);
  if ((refusal.kind === 'pod-anti-affinity' || refusal.kind === 'existing-anti-affinity') && isSibling(refusal.other)) {
    const { kind, term, other } = refusal;
    if (!isInjected(term, (kind === 'pod-anti-affinity' ? pod : other).labels)) return onePer(term.topologyKey);
    const stable = workload ? [...view.podsOf(workload)].filter((peer) => revisionOf(peer) === revisionOf(other)) : [];
    const taken = new Set(stable.filter(isActive).map(({ node }) => node));
    return kind === 'pod-anti-affinity' && eligible.every(({ name }) => taken.has(name))
      ? { type: 'stable-on-every-node', code: 'too-few-nodes', certain: true, eligible: eligible.length }
      : undefined;
  }
  if (refusal.kind !== 'spread-skew') return undefined;

  const { constraint } = refusal;
  if (refusal.emptiest.length === 0) return { type: 'min-domains', code: 'too-few-nodes', certain: true, constraint };
  const { topologyKey } = constraint;
  const { values } = coverageOf(eligible, topologyKey);
  // The pod fits nowhere, so it can enter none of them. One that has pods and is merely full has been of use.
  const unusable = new Set(refusal.emptiest.filter((domain) => refusal.minimum === 0 || !values.has(domain)));
  if (unusable.size === 0) return undefined;
  const inside = view.nodes().filter(({ labels }) => unusable.has(labels[topologyKey] ?? ''));
  return {
    type: 'unusable-domains',
    code: 'unusable-domain',
    certain: true,
    topologyKey,
    domains: [...unusable],
    areEmpty: refusal.minimum === 0,
    unavailable: inside.flatMap((node) => unavailabilityOf(pod.spec, node) ?? []),
  };
}

/** Tells apart the refusals that can lead to different dead ends. */
function ruleOf(refusal: Refusal): object | string {
  if (refusal.kind === 'spread-skew') return refusal.constraint;
  if (refusal.kind === 'pod-anti-affinity') return refusal.term;
  if (refusal.kind === 'existing-anti-affinity') return refusal.other.spec;
  return refusal.kind === 'host-port' ? refusal.holder.spec : refusal.kind;
}

/** Of a real pod alone: for the next rollout's, today's pods are always the previous revision. */
function oldPodReasons(view: ClusterView, pod: PodRecord, scheduler?: SchedulerConfig): Reason[] {
  const workload = pod.refusal && hasSpread(pod) ? view.workloadOf(pod) : undefined;
  if (!workload || !newestRevision(view, workload)?.pods.includes(pod)) return [];
  const nodes = winnersWithoutOldPods(view, pod, workload, scheduler).toSorted();
  return nodes.length > 0
    ? [{ type: 'fits-without-old-pods', code: 'old-revision-counted', certain: true, nodes }]
    : [];
}

function autoscalerReasons(view: ClusterView, pod: PodRecord, scheduler?: SchedulerConfig): Reason[] {
  const outlook = nodeOutlookFor(view, pod, scheduler);
  if (!outlook || outlook.answer === 'comes' || nodesAwaitedBy(view, [pod], scheduler).length > 0) return [];
  return [{ type: 'node-outlook', code: 'no-node-comes', certain: outlook.answer === 'none', outlook }];
}

function* reasonsForOne(view: ClusterView, pod: PodRecord, scheduler?: SchedulerConfig): Work<Reason[]> {
  const fit = fitOf(view, pod, scheduler);
  // Room may have come free since the scheduler's last attempt.
  const reasons = fit.unseenReasons().filter((reason) => !isAboutRoom(reason));
  const said: Reason[] =
    reasons.length > 0 ? [{ type: 'scheduler-says', code: 'scheduler-reason', certain: true, reasons }] : [];
  if (fit.first() !== undefined) return said;
  const obstacles: Obstacle[] = [];
  const deadEnds = new Map<object | string, Reason | undefined>();
  let usable = 0;
  for (const [i, node] of view.nodes().entries()) {
    if (i % NODES_PER_STEP === 0) yield;
    if (!selectsNode(pod.spec, node)) continue;
    const refusals = fit.refusals(node.name);
    if (refusals.some(isUnavailability)) {
      // A lasting taint is a choice. A cordon or a failure matters only where the node would otherwise do.
      const wouldDo = (node.cordoned || !node.ready) && refusals.every(isUnavailability);
      const obstacle = wouldDo ? unavailabilityOf(pod.spec, node) : undefined;
      if (obstacle) obstacles.push(obstacle);
      continue;
    }
    usable++;
    for (const refusal of refusals) {
      const rule = ruleOf(refusal);
      if (!deadEnds.has(rule)) deadEnds.set(rule, deadEndOf(view, pod, refusal));
      if (!deadEnds.get(rule)) obstacles.push(refusedBy(node.name, refusal));
    }
  }
  // A node that has an obstacle of its own is not told of twice.
  const told = new Set(obstacles.map(({ node }) => node));
  const untold = <Holder extends { unavailable: readonly Obstacle[] }>(holder: Holder): Holder => ({
    ...holder,
    unavailable: holder.unavailable.filter(({ node }) => !told.has(node)),
  });
  const why = usable > 0 ? undefined : untold(ineligibilityOf(view, pod.spec));
  const none: Reason[] = why ? [{ type: 'no-eligible-node', code: 'too-few-nodes', certain: true, why }] : [];
  return [
    ...said,
    ...none,
    ...[...deadEnds.values()].flatMap((reason) =>
      reason?.type === 'unusable-domains' ? untold(reason) : (reason ?? []),
    ),
    ...byCause(obstacles).map((cause): Reason => ({ ...cause, type: 'obstacles-now' })),
    ...oldPodReasons(view, pod, scheduler),
    ...autoscalerReasons(view, pod, scheduler),
  ];
}

/** Why pods fit nowhere in the cluster as it is. Pods with equal specs are asked about once. */
export function* noFitReasons(
  view: ClusterView,
  pods: readonly PodRecord[],
  scheduler?: SchedulerConfig,
): Work<Reason[]> {
  const reasons: Reason[] = [];
  for (const [pod] of [...groupBy(pods, ({ spec }) => spec).values()].slice(0, MAX_SPECS)) {
    if (pod && view.count('Node') > 0) reasons.push(...(yield* reasonsForOne(view, pod, scheduler)));
  }
  const message = pods.find(({ refusal }) => refusal?.message)?.refusal?.message;
  return reasons.length > 0 || !message
    ? reasons
    : [{ type: 'scheduler-last-said', code: 'unknown', certain: false, message }];
}

/** The same for a cluster after a simulated loss. That the lost nodes are not Ready goes without saying. */
export function* noFitReasonsAfterLoss(
  after: ClusterView,
  pods: readonly PodRecord[],
  { view, scheduler }: Pick<CauseContext, 'view' | 'scheduler'>,
): Work<Reason[]> {
  const isLost = ({ node }: Obstacle) => view.node(node)?.ready === true && after.node(node)?.ready === false;
  return (yield* noFitReasons(after, pods, scheduler)).flatMap((reason): Reason[] => {
    if (reason.type !== 'obstacles-now') return [reason];
    const obstacles = reason.obstacles.filter((obstacle) => !isLost(obstacle));
    return obstacles.length > 0 ? [{ ...reason, obstacles, after: 'loss' }] : [];
  });
}
