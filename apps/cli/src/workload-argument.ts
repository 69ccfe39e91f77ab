import { InvalidArgumentError } from 'commander';
import { requireTarget, type WorkloadTarget } from '@bayplan/analysis/inventory';
import { workloadRefSchema } from '@bayplan/api/common';
import type { WorkloadRef } from '@bayplan/cluster';
import type { Remote } from './server-options';

/** `NAMESPACE/[KIND/]NAME`, as every command takes it. */
export function workloadArgument(text: string): WorkloadTarget {
  const [, namespace, kind, name] = /^([^/]+)(?:\/([^/]+))?\/([^/]+)$/.exec(text) ?? [];
  if (namespace && name) return { namespace, kind, name };
  throw new InvalidArgumentError('Expected NAMESPACE/[KIND/]NAME, such as shop/web or shop/Deployment/web.');
}

/** The start of the workload's routes. */
export async function workloadPath(
  { client, path }: Remote,
  target: WorkloadTarget,
  at: string | undefined,
): Promise<string[]> {
  const route = [...path, 'workloads'];
  const known: WorkloadRef[] = [];
  for await (const each of client.all(route, workloadRefSchema, { at, namespace: target.namespace })) known.push(each);
  const { namespace, kind, name } = requireTarget(known, target);
  return [...route, namespace, kind, name];
}
