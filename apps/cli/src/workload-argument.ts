import { InvalidArgumentError } from 'commander';
import { CONTROLLER_KINDS, type WorkloadRef } from '@bayplan/cluster';

/** The usual kinds may be in any case, as with kubectl, and a Deployment's may be left out. */
export function workloadArgument(text: string): WorkloadRef {
  const [, namespace, kind = 'Deployment', name] = /^([^/]+)(?:\/([^/]+))?\/([^/]+)$/.exec(text) ?? [];
  if (!namespace || !name) throw new InvalidArgumentError('Expected NAMESPACE/KIND/NAME, such as shop/Deployment/web.');
  return {
    namespace,
    kind: CONTROLLER_KINDS.find((known) => known.toLowerCase() === kind.toLowerCase()) ?? kind,
    name,
  };
}

export const workloadPath = ({ namespace, kind, name }: WorkloadRef): string[] => ['workloads', namespace, kind, name];
