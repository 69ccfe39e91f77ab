import type { Work } from '@bayplan/common';
import { newRulesIn } from '../fixes';
import { changeBetween, priceChange, type Money } from '../money';
import type { Progress } from './progress';
import type { Setting } from './setting';

/** Steps may share a node, so it is no sum of theirs. It goes by the future that ends with the most nodes. */
export function* pricePlan({ start, context }: Setting, { steps, futures }: Progress): Work<Money | undefined> {
  const [after] = futures.toSorted((a, b) => b.count('Node') - a.count('Node'));
  if (!after || steps.length === 0) return undefined;
  const rules = steps.flatMap(({ subject, success }) => newRulesIn(subject, success));
  const { added } = changeBetween(start, after);
  return yield* priceChange({ before: start, after, added, rules, runsOn: true }, context.scheduler);
}
