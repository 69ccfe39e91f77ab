// What the nodes that may go would save, and what each blocker keeps. Both are simulated.
import {
  ANNOTATIONS,
  pricesIn,
  share,
  updatedPod,
  workloadKey,
  type ClusterView,
  type PodRecord,
  type PodSpec,
  type WorkloadRef,
} from '@bayplan/cluster';
import { groupBy, type Work } from '@bayplan/common';
import type { SchedulerConfig } from '@bayplan/scheduler';
import { isAboutSpreading, type Hold } from '@bayplan/simulator';
import {
  describeChange,
  describeEffect,
  moneyKept,
  moneyOf,
  netChangeBetween,
  scaledDown,
  unknownMoney,
  type Money,
} from '../money';
import { holdersOfNode, type Holder } from './holders';
import type { JudgedNode } from './judged-nodes';

const withoutSpreading = (spec: PodSpec): PodSpec =>
  share({ ...spec, topologySpreadConstraints: undefined, affinity: { ...spec.affinity, podAntiAffinity: undefined } });

/** A lack of room cannot be lifted. The simulation then removes nothing. */
function withoutBlockers(view: ClusterView, workload: WorkloadRef, holds: readonly Hold[]): ClusterView {
  const state = view.fork();
  const bare = workload.kind === 'Pod' && view.get('Pod', workload.namespace, workload.name);
  const lift = (pod: PodRecord) => {
    const { [ANNOTATIONS.doNotDisrupt]: _, ...others } = pod.annotations ?? {};
    const spec = holds.some(isAboutSpreading) ? withoutSpreading(pod.spec) : pod.spec;
    return updatedPod(pod, { annotations: { ...others, [ANNOTATIONS.safeToEvict]: 'true' }, spec });
  };
  for (const pod of bare ? [bare] : view.podsOf(workload)) state.put(lift(pod));
  for (const hold of holds) {
    if (hold.why !== 'budget') continue;
    const { refusal } = hold;
    for (const budget of refusal.outcome === 'refused' ? [refusal.status.budget] : refusal.budgets)
      state.remove(budget);
  }
  return state;
}

function nameOfBlocker(holds: readonly Hold[]): string {
  if (holds.every(({ why }) => why === 'soft-rule')) return 'Its soft rule';
  if (holds.every(isAboutSpreading)) return 'Its hard rule';
  return holds.every(({ why }) => why === 'budget') ? 'Its budget' : 'It';
}

/** A node counts only for a workload that holds it alone, so never twice. Empty where there are no prices. */
export function* priceScaleDown(
  view: ClusterView,
  nodes: readonly JudgedNode[],
  holders: readonly Holder[],
  scheduler: SchedulerConfig,
): Work<{ money?: Money; holders?: Holder[] }> {
  const prices = pricesIn(view);
  if (!prices || !nodes.some(({ source }) => source && source !== 'unread')) return {};
  const mayGo = new Set(nodes.flatMap((each) => (each.mayGo && each.fate?.type !== 'leaving' ? each.node.name : [])));
  yield { doing: 'Pricing the nodes that may go' };
  const rested = yield* scaledDown(view, scheduler, mayGo);
  const alone = groupBy(
    nodes.flatMap((each) => holdersOfNode(each).map((held) => ({ ...held, node: each.node.name }))),
    ({ key, isAlone }) => (isAlone ? key : undefined),
  );
  const priced: Holder[] = [];
  for (const holder of holders) {
    yield { doing: 'Pricing what holds nodes', done: priced.length, total: holders.length, unit: 'workloads' };
    const held = (rested.isAtRest && alone.get(workloadKey(holder.workload))) || [];
    const holds = held.flatMap((each) => each.holds);
    const lifted = withoutBlockers(rested.view, holder.workload, holds);
    const after = yield* scaledDown(lifted, scheduler, new Set(held.map(({ node }) => node)));
    const verb = after.isAtRest ? 'keeps' : 'keeps at least';
    priced.push({
      ...holder,
      money: moneyKept(prices, nameOfBlocker(holds), netChangeBetween(prices, after.view, rested.view), verb),
    });
  }

  const change = netChangeBetween(prices, view, rested.view);
  const more = rested.isAtRest ? '' : ' The simulation stopped there, so more may go, and no blocker was priced.';
  const money = describeChange(change)
    ? moneyOf(
        prices,
        change,
        `When they are tried one after another, ${describeChange(change)}, which ${describeEffect(prices, change)}.${more}`,
      )
    : mayGo.size > 0
      ? unknownMoney(prices, 'No saving was seen when the removal of the nodes that may go was simulated.')
      : moneyOf(prices, change, 'No node may go, so no money is saved.');
  return { money, holders: priced };
}
