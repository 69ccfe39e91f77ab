import { planFor } from '@bayplan/analysis/plan';
import { finish } from '@bayplan/common';
import { checkedAt } from './fixing';
import { assess } from './surviving';

/** The plan for a view, or for objects. */
export function plan(objects, { objectives = [], kubectlTarget, ...request } = {}) {
  const { context, findings } = assess(objects, objectives);
  return finish(planFor({ ...context, at: Date.parse(checkedAt), kubectlTarget }, findings, request));
}
