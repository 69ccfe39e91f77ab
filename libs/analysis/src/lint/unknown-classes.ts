import { isController, objectKey } from '@bayplan/cluster';
import { groupBy } from '@bayplan/common';
import { listed } from '@bayplan/format';
import { withPriority } from '@bayplan/simulator';
import type { Admitted } from './admit';

/** Where the cluster's PriorityClasses were all read, one that is lacking is a finding. Otherwise it may be there unseen. */
export function notesOnUnknownClasses({ before, stored, entries }: Admitted): string[] {
  const naming = entries.flatMap(({ record, change }) => {
    const spec = record.kind === 'Pod' ? record.spec : isController(record) ? record.template?.spec : undefined;
    const name = spec?.priorityClassName;
    if (!change || !spec || !name || stored.get('PriorityClass', '', name)) return [];
    const admitted = withPriority(stored, spec);
    return admitted && admitted.priority === undefined ? { name, user: objectKey(record) } : [];
  });
  return [...groupBy(naming, ({ name }) => name)]
    .filter(([name]) => !before.list('Pod').some(({ spec }) => spec.priorityClassName === name))
    .map(
      ([name, own]) =>
        `The PriorityClass ${name} is neither in the manifests nor in what was read of the cluster. Unless it exists, the API server refuses the pods of ${listed(own.map(({ user }) => user))}.`,
    );
}
