import { pricesIn, type NodeRecord } from '@bayplan/cluster';
import type { Work } from '@bayplan/common';
import { changesHardRules, changesRules, editOfType } from '../edits';
import { moneyOfAdding, priceChange, type Money, type NewRule } from '../money';
import type { FixSubject, Success } from '../trials';

/** A rule that an autoscaler would undo keeps no node. */
export const newRulesIn = ({ workload }: FixSubject, { change, afterwards }: Success): NewRule[] =>
  changesRules(change) && afterwards?.outcome === 'holds'
    ? [{ workload, isHard: changesHardRules(change), was: change.before.spec }]
    : [];

function nodesAddedBy({ change, launched }: Success): NodeRecord[] {
  const byHand = editOfType(change, 'add-nodes');
  const copies = byHand ? Array.from({ length: byHand.count }, () => byHand.like) : [];
  return [...copies, ...launched.map(({ node }) => node)];
}

/** Only the nodes that it adds, which takes no simulation. */
export function moneyAtOnce({ view }: FixSubject, success: Success): Money | undefined {
  const [prices, added] = [pricesIn(view), nodesAddedBy(success)];
  return prices && added.length > 0 ? moneyOfAdding(prices, added) : undefined;
}

/** It takes simulations of its own, so it is for the fixes that are shown. They spend none of the search's bound. */
export function moneyOnceSettled(subject: FixSubject, success: Success): Work<Money | undefined> {
  const change = {
    before: subject.view,
    after: success.worst.view,
    added: nodesAddedBy(success),
    rules: newRulesIn(subject, success),
    runsOn: success.afterwards !== undefined && !editOfType(success.change, 'add-nodes'),
  };
  return priceChange(change, subject.context.scheduler);
}
