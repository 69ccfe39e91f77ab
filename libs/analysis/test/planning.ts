import { requireNamespaces } from '@bayplan/analysis/inventory';
import { planFor } from '@bayplan/analysis/plan';
import { EVERY_NAMESPACE, finish } from '@bayplan/common';
import { checkedAt } from './fixing';
import { assess } from './surviving';

/** The plan for a view, or for objects. */
export function plan(objects, { objectives = [], kubectlTarget, namespace, ...request } = {}) {
  const { context, findings } = assess(objects, objectives);
  const chosen = requireNamespaces({ view: context.view, visible: EVERY_NAMESPACE }, { namespace });
  return finish(planFor({ ...context, at: Date.parse(checkedAt), kubectlTarget }, findings, { ...request, chosen }));
}
