import type { ClusterView, WorkloadRef } from '@bayplan/cluster';
import { changeOf, EditTarget, isValid, yamlOf, type Change, type Edit } from '../edits';
import type { Fix } from '../findings';
import { titleOf } from '../fixes';

/** A change to the manifests that was checked without a cluster. `mends` is that check, and `outcome` what it shows. */
export function staticFix(
  view: ClusterView,
  workload: WorkloadRef,
  edits: readonly Edit[],
  { mends, outcome, checkedAt }: { mends: (change: Change) => boolean; outcome: string; checkedAt: string },
): Fix[] {
  const target = new EditTarget(view, workload);
  const change = changeOf(target, edits);
  if (change.edits.length === 0 || !isValid(change.after) || !mends(change)) return [];
  const yaml = yamlOf(target, change);
  return [
    { action: 'patch', title: titleOf(change), command: null, yaml, outcome, costs: [], warnings: [], checkedAt },
  ];
}
