// Whether a node will come for a pod that fits nowhere, and if not, why not.
import {
  isDaemonPod,
  podRequests,
  weaklyUntilChanged,
  zoneOf,
  type Autoscaler,
  type ClusterView,
  type PodRecord,
  type PodSpec,
} from '@bayplan/cluster';
import { compareText, groupBy, type Work } from '@bayplan/common';
import type { Refusal, SchedulerConfig } from '@bayplan/scheduler';
import { likenessOf } from '../pod-groups';
import { clusterAutoscalerHelps, groupPriorityOf, wasteOf } from './cluster-autoscaler';
import { karpenterHelps } from './karpenter';
import { heedsSoftTaintsOf, launchable, needsLuckWithZone, varietyBrokenBy } from './packing';
import { keyOf, passedOverIn } from './passed-over';
import { strictnessesOf } from './preferences';
import { Attempt, Sketch, withPod } from './sketch';
import { suppliesIn, unreadSuppliesIn, type SupplyPolicy } from './supplies';
import { brokenLimit, chargeOf, NODES, relativeCostOf, type Offering, type PoolStop, type Supply } from './supply';
import { wishesOf } from './wishes';

/** Why one pool adds no node for a pod, or may not. */
export type PoolRefusal = { readonly pool: string; readonly autoscaler: Autoscaler } & (
  | PoolStop
  | { readonly why: 'expendable' | 'resource-claims' | 'no-offering' }
  /** `resource` is `nodes` for the maximum size. */
  | { readonly why: 'limit'; readonly resource: string; readonly limit: number; readonly used: number }
  | { readonly why: 'zone-down'; readonly zone: string }
  /** What a new node of it would say. */
  | { readonly why: 'refused'; readonly refusal: Refusal }
  | { readonly why: 'too-large'; readonly resource: string; readonly asked: number; readonly room: number }
  | { readonly why: 'too-narrow'; readonly key: string; readonly minValues: number }
  /** These, and `launches-fail`, leave it open whether a node comes. */
  | { readonly why: 'unknown-shape' | 'unread' | 'zone-by-chance' }
  | { readonly why: 'unknown-zone'; readonly zone: string }
  | { readonly why: 'passed-over'; readonly waitedMs: number }
);

export type NodeOutlook =
  | {
      readonly answer: 'comes';
      readonly pool: string;
      readonly autoscaler: Autoscaler;
      /** The likeliest first. */
      readonly options: readonly [Offering, ...Offering[]];
      /** A pool that Karpenter tries first, and that may have a shape for it which has not been seen. */
      readonly rival?: string;
    }
  /** With every pool's reason, the doubts first and then the nearest miss. */
  | { readonly answer: 'unknown' | 'none'; readonly refusals: readonly PoolRefusal[] };

const DOUBTS: readonly PoolRefusal['why'][] = [
  'passed-over',
  'launches-fail',
  'unread',
  'zone-by-chance',
  'unknown-zone',
  'unknown-shape',
];
const MISFITS: readonly PoolRefusal['why'][] = ['too-large', 'no-offering', 'too-narrow', 'refused'];

const nearnessOf = (refusal: PoolRefusal) =>
  DOUBTS.includes(refusal.why)
    ? DOUBTS.indexOf(refusal.why) - DOUBTS.length
    : MISFITS.indexOf(refusal.why) + Number(refusal.why === 'refused' && isAboutPool(refusal.refusal)) + 1;

const isAboutPool = ({ kind }: Refusal) => kind === 'taint' || kind === 'node-selector' || kind === 'node-affinity';

type Reason = PoolRefusal extends infer R ? (R extends unknown ? Omit<R, 'pool' | 'autoscaler'> : never) : never;

/** Without the node rules that a shape which has not been seen might meet. */
function withOpenRulesDropped(spec: PodSpec, { mayOffer: isOpen }: Supply): PodSpec {
  const required = spec.affinity?.nodeAffinity?.requiredDuringSchedulingIgnoredDuringExecution;
  const terms = required?.nodeSelectorTerms.map((term) => ({
    ...term,
    matchExpressions: term.matchExpressions?.filter(
      ({ key, operator, values }) => !isOpen(key, operator === 'In' ? values : undefined),
    ),
  }));
  const isFree = terms?.some(({ matchExpressions, matchFields }) => !matchExpressions?.length && !matchFields?.length);
  const nodeAffinity =
    terms && !isFree ? { requiredDuringSchedulingIgnoredDuringExecution: { nodeSelectorTerms: terms } } : undefined;
  const selector = Object.entries(spec.nodeSelector ?? {}).filter(([key, value]) => !isOpen(key, [value]));
  return { ...spec, nodeSelector: Object.fromEntries(selector), affinity: { ...spec.affinity, nodeAffinity } };
}

/** What stands between the pod and one offering. The further it gets, the lower its distance. */
function judge(
  sketch: Sketch,
  supply: Supply,
  attempt: Attempt,
  offering: Offering,
): { distance: number; reason?: Reason } {
  const isDown = sketch.isInZoneThatIsDown(offering);
  const refusals = attempt
    .refusalsOn(offering)
    .filter((refusal) => !(isDown && refusal.kind === 'taint' && refusal.taint.key.endsWith('/unreachable')));
  const [refusal] = refusals;
  // A zone that is down is the cause where the pod would fit there and nowhere else.
  if (refusal) return { distance: 10 + refusals.length + Number(isDown), reason: { why: 'refused', refusal } };
  const requested = withPod({}, attempt.pod);
  const short = offering.allocatable && sketch.shortageOf(offering, requested);
  if (short) {
    const [asked, room] = [requested[short] ?? 0, Math.max(0, sketch.roomOf(offering)[short] ?? 0)];
    return { distance: 9 - room / asked, reason: { why: 'too-large', resource: short, asked, room } };
  }
  if (isDown) return { distance: 7, reason: { why: 'zone-down', zone: zoneOf(offering) ?? '' } };
  if (supply.stop && supply.stop.why !== 'launches-fail') return { distance: 6, reason: supply.stop };
  const { limits, used } = supply;
  const resource = brokenLimit(limits, used, offering.allocatable ? chargeOf(offering) : { ...requested, [NODES]: 1 });
  if (resource) {
    return { distance: 5, reason: { why: 'limit', resource, limit: limits[resource] ?? 0, used: used[resource] ?? 0 } };
  }
  if (supply.isUnread) return { distance: 1, reason: { why: 'unread' } };
  if (!offering.allocatable) return { distance: 3, reason: { why: 'unknown-shape' } };
  if (offering.hasUnknownZone) return { distance: 2, reason: { why: 'unknown-zone', zone: zoneOf(offering) ?? '' } };
  return { distance: Number(supply.stop !== undefined), reason: supply.stop };
}

function nearestMiss(sketch: Sketch, supply: Supply, attempt: Attempt): Reason | undefined {
  const { pod } = attempt;
  if (supply.autoscaler === 'karpenter' ? !karpenterHelps(pod) : !clusterAutoscalerHelps(pod))
    return { why: supply.autoscaler === 'karpenter' ? 'resource-claims' : 'expendable' };
  const narrow = varietyBrokenBy(pod.spec, supply);
  if (narrow) return { why: 'too-narrow', key: narrow.key, minValues: narrow.minValues ?? 0 };
  let [nearest, forUnseen]: [ReturnType<typeof judge>, Attempt?] = [
    { distance: Infinity, reason: { why: 'no-offering' } },
  ];
  for (const offering of supply.offerings) {
    const own = offering.allocatable
      ? attempt
      : (forUnseen ??= new Attempt(sketch, { ...pod, spec: withOpenRulesDropped(pod.spec, supply) }));
    const judged = judge(sketch, supply, own, offering);
    if (judged.distance < nearest.distance) nearest = judged;
    if (nearest.distance <= Number(supply.isUnread === true)) break;
  }
  if (nearest.reason || supply.group === undefined) return nearest.reason;
  const all = launchable(sketch, supply);
  const options = all.filter((offering) => !judge(sketch, supply, attempt, offering).reason);
  return needsLuckWithZone(supply, options, all) ? { why: 'zone-by-chance' } : undefined;
}

/** Karpenter keeps what soft rules it can, and then goes by weight. cluster-autoscaler goes by its expander. */
function choose(sketch: Sketch, able: readonly Supply[], pod: PodRecord): NodeOutlook | undefined {
  const isKarpenters = able[0]?.autoscaler === 'karpenter';
  const plain = { spec: pod.spec, heedsSoftTaints: false };
  for (const strictness of isKarpenters ? [...strictnessesOf(pod.spec), plain] : [plain]) {
    const attempt = new Attempt(sketch, { ...pod, spec: strictness.spec });
    const choices = able.flatMap((supply) => {
      const [first, ...others] = supply.offerings
        .filter((each) => !heedsSoftTaintsOf(strictness, each) && !judge(sketch, supply, attempt, each).reason)
        .sort((a, b) => relativeCostOf(a) - relativeCostOf(b));
      if (!first) return [];
      const waste = wasteOf([{ capacity: chargeOf(first), requested: withPod({}, pod) }]);
      return { supply, options: [first, ...others] as const, waste, priority: groupPriorityOf(sketch.view, supply) };
    });
    const [best] = isKarpenters ? choices : choices.sort((a, b) => b.priority - a.priority || a.waste - b.waste);
    if (best)
      return { answer: 'comes', pool: best.supply.pool, autoscaler: best.supply.autoscaler, options: best.options };
  }
  return undefined;
}

/** Answers for these pods, and for any other that asks for no resource or label besides theirs. */
function oracleFor(view: ClusterView, pods: readonly PodRecord[], policy: SupplyPolicy) {
  const supplies = [...suppliesIn(view, pods, policy), ...unreadSuppliesIn(view, pods, policy)];
  if (supplies.length === 0) return () => undefined;
  const offerings = supplies.flatMap((supply) => supply.offerings);
  const sketch = new Sketch(view, offerings, pods, policy.scheduler);
  const passedOver = passedOverIn(view);
  return (pod: PodRecord): NodeOutlook | undefined => {
    // A DaemonSet's pod is for one node, and no other will do.
    if (isDaemonPod(pod)) return undefined;
    const attempt = new Attempt(sketch, pod);
    const waitedMs = passedOver.get(keyOf(pod));
    const [able, refusals]: [Supply[], PoolRefusal[]] = [[], []];
    for (const supply of supplies) {
      const reason = nearestMiss(sketch, supply, attempt) ?? (waitedMs && { why: 'passed-over' as const, waitedMs });
      if (reason) refusals.push({ pool: supply.pool, autoscaler: supply.autoscaler, ...reason });
      else able.push(supply);
    }
    const chosen = choose(sketch, able, pod);
    if (chosen?.answer === 'comes' && chosen.autoscaler === 'karpenter') {
      const earlier = supplies.slice(
        0,
        supplies.findIndex(({ pool }) => pool === chosen.pool),
      );
      const rival = refusals.find(
        ({ why, pool }) => why === 'unknown-shape' && earlier.some((each) => each.pool === pool),
      );
      return { ...chosen, rival: rival?.pool };
    }
    refusals.sort((a, b) => nearnessOf(a) - nearnessOf(b) || compareText(a.pool, b.pool));
    const isOpen = refusals.some(({ why }) => DOUBTS.includes(why));
    return chosen ?? { answer: isOpen ? 'unknown' : 'none', refusals };
  };
}

/**
 * For each pod on its own, by its UID, given that it fits on no node that there is. The map is empty where the cluster
 * shows no autoscaler.
 */
export function* nodeOutlooksFor(
  view: ClusterView,
  pods: readonly PodRecord[],
  policy: SupplyPolicy = {},
): Work<Map<string, NodeOutlook>> {
  const outlooks = new Map<string, NodeOutlook>();
  if (pods.length === 0) return outlooks;
  const outlookFor = oracleFor(view, pods, policy);
  for (const alike of groupBy(pods, likenessOf).values()) {
    const outlook = alike[0] && outlookFor(alike[0]);
    if (outlook) for (const { uid } of alike) outlooks.set(uid, outlook);
    yield;
  }
  return outlooks;
}

const oraclesIn = weaklyUntilChanged(
  () => new Map<string, { scheduler: unknown; ask: ReturnType<typeof oracleFor> }>(),
);

/** The same for one pod. Rules ask for thousands in turn, so what can be shared among them is. */
export function nodeOutlookFor(
  view: ClusterView,
  pod: PodRecord,
  scheduler?: SchedulerConfig,
): NodeOutlook | undefined {
  const wishes = [...wishesOf(view, [pod])].map(([label, values]) => [label, ...values]);
  const key = JSON.stringify([Object.keys(podRequests(pod.spec)), wishes]);
  const oracles = oraclesIn(view);
  let oracle = oracles.get(key);
  if (!oracle || oracle.scheduler !== scheduler) {
    oracles.set(key, (oracle = { scheduler, ask: oracleFor(view, [pod], { scheduler }) }));
  }
  return oracle.ask(pod);
}
