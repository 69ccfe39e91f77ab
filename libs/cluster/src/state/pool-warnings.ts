import { byName, memoise } from '@bayplan/common';
import { unknownName } from '@bayplan/format';
import type { NodeRecord } from '../kinds/node';
import { poolOf, zoneOf } from '../objects/node-classes';
import { autoscalingOf } from './autoscaled-pools';
import type { ClusterQueries } from './queries';

/** For each configured pool of which nothing else is known. Its name is then probably mistyped. */
function nameWarnings(view: ClusterQueries): string[] {
  const { pools } = autoscalingOf(view);
  const unknown = pools.filter(
    ({ source, members, pastMembers, configured }) =>
      source === 'configuration' && members.length + pastMembers.length === 0 && !configured.shape,
  );
  if (unknown.length === 0) return [];
  const names = new Set([
    ...view.nodes().flatMap((node) => poolOf(node) ?? []),
    ...pools.flatMap(({ source, name }) => (source === 'configuration' ? [] : name)),
  ]);
  return unknown.map(
    ({ name }) =>
      `A pool of the configuration cannot add nodes. ${unknownName('node of the pool', name, names)} If it is scaled to zero, give its shape.`,
  );
}

const zonesAmong = memoise((nodes: readonly NodeRecord[]) => new Set(nodes.flatMap((node) => zoneOf(node) ?? [])));

/** A pool may well reach a zone that has no node yet, but a mistyped one makes every zone's loss look survivable. */
function zoneWarnings(view: ClusterQueries): string[] {
  const pools = view.list('ConfiguredPool').filter(({ zones, shape }) => zones ?? shape?.labels);
  if (pools.length === 0 || view.count('Node') === 0) return [];
  const known = new Set([...zonesAmong(view.nodes()), ...view.list('PastNode').flatMap((node) => zoneOf(node) ?? [])]);
  return pools.sort(byName).flatMap(({ name, zones, shape }) =>
    (zones ?? [zoneOf({ labels: shape?.labels ?? {} })])
      .filter((zone) => zone !== undefined)
      .filter((zone) => !known.has(zone))
      .map(
        (zone) =>
          `The pool ${name} of the configuration is taken to add nodes in a zone that has none. ${unknownName('node in the zone', zone, known)}`,
      ),
  );
}

export const poolWarnings = (view: ClusterQueries): string[] =>
  view.count('ConfiguredPool') === 0 ? [] : [...nameWarnings(view), ...zoneWarnings(view)];
