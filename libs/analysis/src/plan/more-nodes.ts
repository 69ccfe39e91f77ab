import { pricesIn, zoneOf, type NodeRecord, type WorkloadRef } from '@bayplan/cluster';
import { groupBy, sumOf, type Work } from '@bayplan/common';
import { counted, listed, shortNodeName } from '@bayplan/format';
import { nodesLike, simulate } from '@bayplan/simulator';
import { workloadOrPodOf, type JudgedFinding } from '../findings';
import { kindsToAdd, type UndatedFix } from '../fixes';
import { moneyOfAdding, type Money } from '../money';
import { BY_ZONE, placementOf } from '../spread';
import { inDomain } from '../wording';
import { distinct, surveyOf } from './futures';
import { withSurvey, type Progress } from './progress';
import { mendAll, workloadsByRisk } from './search';
import { isLarge, type Setting } from './setting';

const MAX_NODES = 3;
const MAX_KINDS = 4;
const MAX_WORKLOADS = 40;
const PATCHES_TRIED = 4;
/** Of findings whose workloads can use the same kinds of node. */
const MAX_GROUPS = 4;
const FUTURES_TRIED = 2;

function describeNodes(added: readonly NodeRecord[]): string {
  const kinds = [...groupBy(added, (like) => like)].map(([like, { length }]) => {
    const zone = zoneOf(like);
    return `${counted(length, 'node')} like ${shortNodeName(like.name)}${zone ? ` ${inDomain(BY_ZONE.key, zone)}` : ''}`;
  });
  return listed(kinds);
}

const adviceToAdd = (added: readonly NodeRecord[], cleared: number, money: Money | undefined): UndatedFix => ({
  action: 'manual',
  title: `Add ${describeNodes(added)}, and plan again`,
  command: null,
  yaml: null,
  outcome: `Simulated after the steps of this plan, that clears ${cleared > 1 ? `at least ${cleared} of the findings that remain` : 'it'}.`,
  costs: money ? [money.message] : [],
  money,
  warnings: [],
});

/** What a second plan reaches once the node has come. */
function* planWith(
  setting: Setting,
  from: Progress,
  like: NodeRecord,
  workloads: readonly WorkloadRef[],
): Work<Progress> {
  const futures = [];
  for (const view of distinct(from.futures).slice(0, FUTURES_TRIED)) {
    const waiting = [...view.pendingPods()].filter(({ refusal }) => refusal);
    const actions = [
      { type: 'retry-when-helped', pods: waiting },
      { type: 'add-nodes', nodes: nodesLike(view, like, 1), like },
    ] as const;
    futures.push((yield* simulate(view, actions, { scheduler: setting.context.scheduler, messages: false })).view);
  }
  const holding = withSurvey(from.holding, workloads, yield* surveyOf(setting, futures, workloads));
  return (yield* mendAll(setting, { ...from, futures, holding, isWary: false }, workloads, 'deletions')).progress;
}

/** The kind of node after which most risk is cleared, and of two that do as well the smaller. */
function* bestAddition(setting: Setting, from: Progress, kinds: readonly NodeRecord[], open: readonly JudgedFinding[]) {
  const workloads = workloadsByRisk(setting, open).slice(0, MAX_WORKLOADS);
  let best: { like: NodeRecord; reached: Progress; cleared: JudgedFinding[]; gain: number } | undefined;
  // A patch costs many times as much to try as a deletion, so the kinds are compared by deletions where those help.
  for (const [only, sample] of [
    ['deletions', workloads],
    ['patches', workloads.slice(0, PATCHES_TRIED)],
  ] as const) {
    for (const like of best || only !== (setting.only ?? only) ? [] : kinds) {
      const reached = yield* planWith({ ...setting, only }, from, like, sample);
      const cleared = open.filter(({ id }) => !reached.holding.has(id));
      const gain = sumOf(cleared, (finding) => setting.aim.riskOf(finding));
      if (gain > 0 && gain >= (best?.gain ?? 0)) best = { like, reached, cleared, gain };
    }
  }
  return best;
}

/** By the ID of each finding that a few more nodes would mend. Nodes that an autoscaler owns have come by themselves. */
export function* nodesThatWouldMend(setting: Setting, from: Progress, stuck: readonly JudgedFinding[]) {
  const { view } = setting.context;
  const prices = pricesIn(view);
  const advice = new Map<string, UndatedFix>();
  const kindsFor = (finding: JudgedFinding) =>
    kindsToAdd(view, placementOf(view, workloadOrPodOf(finding)).eligible).slice(0, MAX_KINDS);
  const groups = groupBy(
    isLarge(setting) ? [] : stuck,
    (finding) =>
      kindsFor(finding)
        .map(({ name }) => name)
        .join() || undefined,
  );
  for (const group of [...groups.values()].slice(0, MAX_GROUPS)) {
    const [kinds, added] = [group.slice(0, 1).flatMap(kindsFor), [] as NodeRecord[]];
    let [progress, open] = [from, group];
    while (open.length > 0 && added.length < MAX_NODES) {
      const best = yield* bestAddition(setting, progress, kinds, open);
      if (!best) break;
      added.push(best.like);
      open = open.filter((finding) => !best.cleared.includes(finding));
      const money = prices && moneyOfAdding(prices, added);
      for (const { id } of best.cleared) advice.set(id, adviceToAdd(added, group.length - open.length, money));
      progress = best.reached;
    }
  }
  return advice;
}
