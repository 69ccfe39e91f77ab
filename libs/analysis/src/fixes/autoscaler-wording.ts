// What the node autoscalers mean for a checked change, in sentences.
import { agree, counted, listed } from '@bayplan/format';
import { changesHardRules, changesRules } from '../edits';
import type { Money } from '../money';
import type { FixSubject, PoolNode, Success } from '../trials';
import { AUTOSCALER_NAMES, describeNodesAdded, describeStartup, MAY_LACK_CAPACITY } from '../wording';

const ownersOf = (nodes: readonly PoolNode[]) =>
  listed([...new Set(nodes.map(({ autoscaler }) => AUTOSCALER_NAMES[autoscaler]))]);

export function costsInNodes(
  { view }: FixSubject,
  { launched, afterwards, durability, change }: Success,
  money?: Money,
) {
  // The nodes that are kept have been counted more strictly for the money.
  const isCounted = money !== undefined && (money.monthly !== null || money.unpricedNodes > 0);
  const kept = afterwards?.outcome === 'holds' && !isCounted ? afterwards.kept : [];
  const scaling = changesHardRules(change) ? durability?.scaling : undefined;
  const pools = launched.map(({ pool }) => pool);
  return [
    launched.length > 0 &&
      `It needs ${counted(launched.length, 'new node')} from ${ownersOf(launched)} (${describeNodesAdded(launched)}). ${describeStartup(view, pools)} ${MAY_LACK_CAPACITY}`,
    kept.length > 0 &&
      `The rule keeps ${counted(kept.length, 'node')} that ${ownersOf(kept)} could otherwise remove (${describeNodesAdded(kept)}).`,
    money !== undefined && (money.monthly !== 0 || launched.length > 0) && money.message,
    scaling !== undefined &&
      scaling.nodesAdded > 0 &&
      `Scaled to ${scaling.replicas} replicas, it needs ${counted(scaling.nodesAdded, 'more node')}.`,
  ];
}

export const describeWait = ({ launched: { length } }: Success): string | false =>
  length > 0 && `That is only once ${agree(length, 'a new node has', 'new nodes have')} come.`;

export function describeLasting({ afterwards }: Success): string | undefined {
  if (afterwards?.outcome !== 'holds') return afterwards && 'That does not last.';
  return `It holds with ${listed(afterwards.autoscalers.map((each) => AUTOSCALER_NAMES[each]))} running on.`;
}

/** `placement` is what the workload is left with. */
export function describeUndoing({ view }: FixSubject, { change, afterwards }: Success, placement: string): string[] {
  if (afterwards?.outcome !== 'undone') return [];
  const { autoscaler, node, reason } = afterwards.by;
  const name = AUTOSCALER_NAMES[autoscaler];
  const which = view.node(node.name) ? node.name : 'the new node';
  const why = reason === 'Drifted' ? 'which has drifted' : 'since its pods fit elsewhere';
  const isSoft = changesRules(change) && !changesHardRules(change);
  const aside = isSoft && autoscaler === 'cluster-autoscaler' ? ' It pays no heed to soft rules.' : '';
  return [`${name} would undo it: it may remove ${which}, ${why}, which leaves ${placement}.${aside}`];
}
