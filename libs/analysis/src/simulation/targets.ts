import {
  listed,
  NotFoundError,
  objectKey,
  poolOf,
  unknownName,
  UserError,
  workloadKey,
  zoneOf,
  type ClusterView,
  type NodeRecord,
  type WorkloadRef,
} from '@bayplan/cluster';

export interface WorkloadTarget {
  readonly namespace: string;
  readonly kind?: string;
  readonly name: string;
}

export function nodesOfGroup(view: ClusterView, group: 'zone' | 'pool', name: string): NodeRecord[] {
  const groupOf = group === 'zone' ? zoneOf : poolOf;
  const nodes = view.nodes().filter((node) => groupOf(node) === name);
  if (nodes.length > 0) return nodes;
  const known = new Set(view.nodes().flatMap((node) => groupOf(node) ?? []));
  throw new NotFoundError(
    `${unknownName(group, name, known)}${known.size > 0 ? '' : ` No node has a ${group} label.`}`,
  );
}

export function findWorkload(view: ClusterView, { namespace, kind, name }: WorkloadTarget): WorkloadRef {
  const all = view.workloads();
  const [found, ...others] = all.filter(
    (workload) =>
      workload.namespace === namespace &&
      workload.name === name &&
      (kind === undefined || workload.kind.toLowerCase() === kind.toLowerCase()),
  );
  if (found && others.length === 0) return found;
  if (found) throw new UserError(`Give the kind too: there are ${listed([found, ...others].map(workloadKey).sort())}.`);
  throw new NotFoundError(
    kind === undefined
      ? unknownName('workload', objectKey({ namespace, name }), new Set(all.map(objectKey)))
      : unknownName('workload', workloadKey({ namespace, kind, name }), all.map(workloadKey)),
  );
}
