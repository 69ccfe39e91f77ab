import { objectKey, workloadKey, type WorkloadRef } from '@bayplan/cluster';
import { listed } from '@bayplan/format';
import { UserError } from '@bayplan/common';
import { UnknownNameError } from './unknown-name';

/** A workload as people name it: the kind may be in any case, and left out where the name is enough. */
export interface WorkloadTarget {
  readonly namespace: string;
  readonly kind?: string;
  readonly name: string;
}

export function requireTarget(all: readonly WorkloadRef[], { namespace, kind, name }: WorkloadTarget): WorkloadRef {
  const [found, ...others] = all.filter(
    (workload) =>
      workload.namespace === namespace &&
      workload.name === name &&
      (kind === undefined || workload.kind.toLowerCase() === kind.toLowerCase()),
  );
  if (found && others.length === 0) return found;
  if (found) throw new UserError(`Give the kind too: there are ${listed([found, ...others].map(workloadKey).sort())}.`);
  throw kind === undefined
    ? new UnknownNameError('workload', objectKey({ namespace, name }), new Set(all.map(objectKey)))
    : new UnknownNameError('workload', workloadKey({ namespace, kind, name }), all.map(workloadKey));
}
