import { objectKey, type ClusterView } from '@bayplan/cluster';
import { EVERY_NAMESPACE, type NamespaceSet } from '@bayplan/common';
import { agree, counted, formatCount, listed, namedNodes } from '@bayplan/format';
import { budgetsBehind, describeHolder, type Drain, type Holder } from './holders';
import { isStuck } from './stuck';
import { upgradesUnderWay, type UpgradeUnderWay } from './under-way';

const MAX_WAITS = 50;

const inState = ({ drains }: UpgradeUnderWay, wanted: Drain['state']) => drains.filter(({ state }) => state === wanted);

/** "8 of 9 nodes drained" */
function describeProgress(upgrade: UpgradeUnderWay): string {
  const { sign, members, old, version } = upgrade;
  const drained = inState(upgrade, 'drained').length;
  const some = (count: number, of: number, noun = 'node') => `${formatCount(count)} of ${counted(of, noun)}`;
  if (sign === 'cordons') return `${some(drained, old.length)} drained`;
  const current = members.length - old.length;
  const lead =
    sign === 'drift'
      ? `${some(old.length, members.length)} ${agree(old.length, 'has', 'have')} drifted`
      : `${some(current, members.length)} ${agree(current, 'runs', 'run')} ${version}`;
  return drained > 0 ? `${lead}, and ${some(drained, old.length, 'old one')} drained` : lead;
}

function nameOf(holder: Holder): string {
  const [budget, other] = budgetsBehind(holder);
  if (!budget) return `the pod ${objectKey(holder.pod)}`;
  return other ? `the budgets of ${objectKey(holder.pod)}` : `the budget ${objectKey(budget)}`;
}

/** "the last waits on the budget shop/ledger" */
function describeWaiting(upgrade: UpgradeUnderWay): string | undefined {
  const held = inState(upgrade, 'held');
  const shown = held.length > 0 ? held : inState(upgrade, 'draining');
  if (shown.length === 0) return undefined;
  const isLast = shown.length === 1 && inState(upgrade, 'drained').length === upgrade.old.length - 1;
  const who = isLast ? 'the last' : namedNodes(shown.map(({ node }) => node.name));
  if (held.length === 0) return `${who} ${agree(shown.length, 'is', 'are')} being drained`;
  const names = new Set(held.flatMap(({ holders }) => holders.map(nameOf)));
  return `${who} ${agree(held.length, 'waits', 'wait')} on ${listed([...names], 2)}`;
}

function describeUpgrade(view: ClusterView, upgrade: UpgradeUnderWay, first: NamespaceSet) {
  const { pool, sign, members, old, version } = upgrade;
  const waits = inState(upgrade, 'held')
    .flatMap((drain) => drain.holders.map((holder) => ({ drain, holder })))
    .sort((a, b) => Number(first.has(b.holder.pod.namespace)) - Number(first.has(a.holder.pod.namespace)))
    .slice(0, MAX_WAITS)
    .map(({ drain, holder }) => ({
      node: drain.node.name,
      pod: objectKey(holder.pod),
      workload: view.workloadOf(holder.pod) ?? null,
      budgets: budgetsBehind(holder).map(({ name }) => name),
      reason: `${describeHolder(holder, objectKey(holder.pod))}.`,
      stuck: isStuck({ view }, drain, holder),
    }));
  const subject = pool ? `The pool ${pool} is` : 'The nodes without a pool are';
  return {
    pool: pool || null,
    sign,
    title: `${subject} being ${sign === 'cordons' ? 'drained' : 'upgraded'}`,
    message: `${[describeProgress(upgrade), describeWaiting(upgrade)].filter(Boolean).join('; ')}.`,
    nodes: members.length,
    oldNodes: old.length,
    drainedNodes: inState(upgrade, 'drained').length,
    kubeletVersion: version ?? null,
    waits,
  };
}

/** By pool. Only so many pods that hold a drain up are listed, and those of `first` come first. */
export const upgradesOf = (view: ClusterView, first = EVERY_NAMESPACE) =>
  upgradesUnderWay(view).map((each) => describeUpgrade(view, each, first));
