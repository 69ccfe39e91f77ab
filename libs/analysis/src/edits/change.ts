import { templateHashOf, type PodRecord, type PodSpec } from '@bayplan/cluster';
import { sameContent } from '@bayplan/common';
import { placementRulesOf, type PlacementRule } from '../spread';
import { REQUIRED, type Draft } from './draft';
import { isClusterEdit, type Edit } from './edit';
import { EditTarget } from './target';
import { applyEdit } from './workload-edits';

/** Edits that are made together. */
export interface Change {
  /** Without those that would change nothing. */
  readonly edits: readonly Edit[];
  readonly before: Draft;
  readonly after: Draft;
}

export function changeOf(target: EditTarget, candidate: readonly Edit[]): Change {
  const before = target.draft;
  const edits: Edit[] = [];
  let after = before;
  for (const edit of candidate) {
    const next = isClusterEdit(edit) ? after : applyEdit(target, after, edit);
    const isIdle = isClusterEdit(edit) ? edits.some((other) => sameContent(other, edit)) : sameContent(next, after);
    if (isIdle) continue;
    edits.push(edit.type === 'count-one-revision' ? { ...edit, key: templateHashOf(target.workload.kind) } : edit);
    after = next;
  }
  return { edits, before, after };
}

export const editOfType = <T extends Edit['type']>({ edits }: Change, type: T) =>
  edits.find((edit): edit is Edit & { type: T } => edit.type === type);

export const podsDeletedBy = (change: Change): readonly PodRecord[] =>
  (editOfType(change, 'delete-pods') ?? editOfType(change, 'move-pods'))?.pods ?? [];

export const isSameChange = (a: Change, b: Change): boolean =>
  sameContent(a.after, b.after) && sameContent(a.edits.filter(isClusterEdit), b.edits.filter(isClusterEdit));

export const patchesWorkload = ({ before, after }: Change): boolean => before !== after;

/** Whether it changes an object, and so has a place in a repository. */
export const isPatch = (change: Change): boolean =>
  patchesWorkload(change) || editOfType(change, 'loosen-budget') !== undefined;

export const replacesPods = (change: Change): boolean =>
  !sameContent(change.before.spec, change.after.spec) || editOfType(change, 'restart') !== undefined;

const rulesOf = (spec: PodSpec, which: (rule: PlacementRule) => boolean) => [
  placementRulesOf({ labels: {}, spec }).filter(which),
  spec.affinity?.nodeAffinity?.[REQUIRED],
];

const changesRulesWhere =
  (which: (rule: PlacementRule) => boolean) =>
  ({ before, after }: Change): boolean =>
    !sameContent(rulesOf(before.spec, which), rulesOf(after.spec, which));

export const changesRules = changesRulesWhere(() => true);
export const changesHardRules = changesRulesWhere(({ hard }) => hard);

/** A StatefulSet that starts its pods in order waits for a Pending one for ever, whatever its template says by then. */
export const stuckPods = ({ facts: { controller, refused } }: EditTarget, change: Change): PodRecord[] =>
  controller?.kind === 'StatefulSet' && !controller.parallelPodManagement && replacesPods(change) ? refused : [];
