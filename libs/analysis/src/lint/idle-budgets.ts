import { CONTROLLER_KINDS, matchesSelector, objectKey, type BudgetRecord, type ClusterView } from '@bayplan/cluster';
import type { Admitted } from './admit';

function coversAny(view: ClusterView, { namespace, selector }: BudgetRecord): boolean {
  const templates = CONTROLLER_KINDS.flatMap((kind) =>
    view.list(kind, namespace).flatMap(({ template }) => template ?? []),
  );
  return [...templates, ...view.list('Pod', namespace)].some(({ labels }) => matchesSelector(selector, labels));
}

/** No finding, since an operator or a later release may bring the pods. */
export const notesOnIdleBudgets = ({ stored, entries }: Admitted, hasCluster: boolean): string[] =>
  entries.flatMap(({ record, change }) =>
    change && record.kind === 'PodDisruptionBudget' && !coversAny(stored, record)
      ? `The disruption budget ${objectKey(record)} selects no pod of these manifests${hasCluster ? ' or of the cluster' : ''}.`
      : [],
  );
