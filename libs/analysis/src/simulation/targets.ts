import { NotFoundError, poolOf, unknownName, zoneOf, type ClusterView, type NodeRecord } from '@bayplan/cluster';

export function nodesOfGroup(view: ClusterView, group: 'zone' | 'pool', name: string): NodeRecord[] {
  const groupOf = group === 'zone' ? zoneOf : poolOf;
  const nodes = view.nodes().filter((node) => groupOf(node) === name);
  if (nodes.length > 0) return nodes;
  const known = new Set(view.nodes().flatMap((node) => groupOf(node) ?? []));
  throw new NotFoundError(
    `${unknownName(group, name, known)}${known.size > 0 ? '' : ` No node has a ${group} label.`}`,
  );
}
