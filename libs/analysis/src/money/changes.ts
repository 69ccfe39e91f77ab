// What a fix, or a whole plan, costs in nodes that are added or kept.
import {
  pricesIn,
  share,
  updatedPod,
  type ClusterView,
  type Machine,
  type PodSpec,
  type PriceListRecord,
  type WorkloadRef,
} from '@bayplan/cluster';
import type { Work } from '@bayplan/common';
import { agree, counted } from '@bayplan/format';
import type { SchedulerConfig } from '@bayplan/scheduler';
import { startingPointOf } from '@bayplan/simulator';
import {
  amountOf,
  changeBetween,
  describeEffect,
  growthOf,
  moneyKept,
  moneyOf,
  netChangeBetween,
  NO_CHANGE,
  unknownMoney,
  type Money,
  type NodeChange,
} from './node-change';
import { scaledDown } from './scaled-down';

export interface NewRule {
  readonly workload: WorkloadRef;
  readonly isHard: boolean;
  /** Has the rules that the workload had before. */
  readonly was: PodSpec;
}

export interface SimulatedChange {
  readonly before: ClusterView;
  readonly after: ClusterView;
  readonly added: readonly Machine[];
  readonly rules: readonly NewRule[];
  /** Whether autoscalers are to run on, which may take back an added node, or be stopped by a rule. */
  readonly runsOn: boolean;
}

/** Every pod stays where it is, and has its old rules again. */
function withoutRules(view: ClusterView, rules: readonly NewRule[]): ClusterView {
  const state = view.fork();
  for (const { workload, was } of rules.toReversed()) {
    const { affinity, topologySpreadConstraints } = was;
    for (const pod of view.podsOf(workload))
      state.put(updatedPod(pod, { spec: share({ ...pod.spec, affinity, topologySpreadConstraints }) }));
  }
  return state;
}

export function moneyOfAdding(prices: PriceListRecord, added: readonly Machine[]): Money {
  if (added.length === 0) return moneyOf(prices, NO_CHANGE, 'It costs no money now, since no node is added for it.');
  const change = { added, removed: [] };
  const nodes = agree(added.length, 'one node', counted(added.length, 'node'));
  return moneyOf(prices, change, `Adding ${nodes} ${describeEffect(prices, change)}.`);
}

function nameOfRules([first, ...others]: readonly NewRule[]): [who: string, verb: string] {
  return others.length > 0 ? ['The new rules', 'keep'] : [`This ${first?.isHard ? 'hard' : 'soft'} rule`, 'keeps'];
}

/** The autoscalers may remove only the nodes that hold the rules' pods. */
function scaledDownAround(view: ClusterView, rules: readonly NewRule[], scheduler: SchedulerConfig | undefined) {
  const nodes = rules.flatMap(({ workload }) => [...view.podsOf(workload)].flatMap(({ node }) => node ?? []));
  return scaledDown(view, scheduler, new Set(nodes));
}

/** The cluster with the rules against the cluster without them. Undefined where either does not come to rest. */
function* nodesKeptBy(
  rules: readonly NewRule[],
  view: ClusterView,
  prices: PriceListRecord,
  scheduler: SchedulerConfig | undefined,
): Work<NodeChange | undefined> {
  const lifted = yield* scaledDownAround(withoutRules(view, rules), rules, scheduler);
  if (!lifted.isAtRest) return undefined;
  if (changeBetween(view, lifted.view).removed.length === 0) return NO_CHANGE;
  const ruled = yield* scaledDownAround(view, rules, scheduler);
  return ruled.isAtRest ? netChangeBetween(prices, lifted.view, ruled.view) : undefined;
}

/**
 * The autoscalers first remove all that they may. The rules are then taken back, and what goes only then is what they
 * keep. So a node that would have gone anyway, or that something else holds too, is never put down to them.
 */
export function* priceChange(change: SimulatedChange, scheduler: SchedulerConfig | undefined): Work<Money | undefined> {
  const { before, after, added, rules, runsOn } = change;
  const prices = pricesIn(before);
  if (!prices) return undefined;
  const adding = moneyOfAdding(prices, added);
  if (!runsOn) return adding;
  // Most rules hold no node even now, which is much cheaper to see.
  if (added.length === 0 && (yield* nodesKeptBy(rules, after, prices, scheduler)) === NO_CHANGE) return adding;

  const rested = yield* scaledDown(after, scheduler);
  const kept = rested.isAtRest ? yield* nodesKeptBy(rules, rested.view, prices, scheduler) : undefined;
  if (!kept) {
    const doubt = 'Whether it keeps a node is not known, since the simulated autoscalers did not come to rest.';
    return added.length > 0 ? adding : unknownMoney(prices, doubt);
  }
  const [who, verb] = nameOfRules(rules);
  const keeping = growthOf(kept) >= added.length && moneyKept(prices, who, kept, verb);
  if (keeping || added.length === 0) return keeping || adding;

  // A new node may be needed only for the rollout, or may take the place of an old one.
  const without = yield* scaledDown((yield* startingPointOf(before, scheduler)).view, scheduler);
  const net = netChangeBetween(prices, without.view, rested.view);
  if (!without.isAtRest || amountOf(prices, net).monthly === adding.monthly) return adding;
  return moneyOf(prices, net, `Once the autoscalers have removed what they may, it ${describeEffect(prices, net)}.`);
}
