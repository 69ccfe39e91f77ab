import { zoneOf, type ClusterView } from '@bayplan/cluster';
import { byName, groupBy, sumOf } from '@bayplan/common';

const MAX_NODES_PER_ZONE = 100;

/** Every zone of the cluster, so that one without a replica shows. Its nodes are those with a replica, fullest first. */
export function replicasByZone(view: ClusterView, byNode: Readonly<Record<string, number>>) {
  const counts = new Map(Object.entries(byNode));
  const zones = [...groupBy(view.nodes(), (node) => zoneOf(node) ?? null)].map(([zone, nodes]) => {
    const holders = nodes
      .filter(({ name }) => counts.has(name))
      .map(({ name }) => ({ name, replicas: counts.get(name) ?? 0 }))
      .sort((a, b) => b.replicas - a.replicas || byName(a, b));
    const replicas = sumOf(holders, (node) => node.replicas);
    return { name: zone, replicas, nodes: holders.slice(0, MAX_NODES_PER_ZONE), nodeCount: holders.length };
  });
  const named = zones.flatMap(({ name, ...zone }) => (name === null ? [] : { name, ...zone })).sort(byName);
  return [...named, ...zones.filter(({ name, replicas }) => name === null && replicas > 0)];
}
