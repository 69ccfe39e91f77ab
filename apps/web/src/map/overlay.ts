import type { Simulation } from '@bayplan/api/simulation';
import type { Colouring } from './colouring';
import type { MapChanges, PodMove } from './model';

/** What a page lays over the map. */
export interface MapOverlay extends MapChanges {
  /** In place of the chosen metric. */
  readonly colouring?: Colouring;
}

type ChangedNode = NonNullable<MapChanges['changedNodes']>[number];

interface Place {
  readonly name: string;
  readonly node: string | null;
}

/** A pod never changes its node: one leaves, and another arrives, each under its own name. */
export const replacement = (namespace: string, old: Place, fresh: Place): PodMove[] =>
  [
    { namespace, name: old.name, fromNode: old.node, toNode: null },
    { namespace, name: fresh.name, fromNode: null, toNode: fresh.node },
  ].filter(({ fromNode, toNode }) => fromNode ?? toNode);

function movesOf({ namespace, name, workload, outcome, fromNode, toNode }: Simulation['pods'][number]): PodMove[] {
  if (outcome === 'blocked') return [];
  // Only a StatefulSet's replacement has a name that can be foretold.
  const fresh = fromNode === null || workload?.kind === 'StatefulSet' ? name : `replaces ${name}`;
  // A waiting pod's `toNode` is where it would go once somebody deletes the lost node.
  return replacement(namespace, { name, node: fromNode }, { name: fresh, node: outcome === 'placed' ? toNode : null });
}

const changesIn = (nodes: Simulation['nodes']): ChangedNode[] =>
  nodes.map(({ name, change, requestedAfter, zone, pool, allocatable }) => ({
    name,
    change: change === 'pods' ? undefined : change,
    requested: requestedAfter,
    absent: change === 'added' ? { zone, pool, allocatable } : undefined,
  }));

const CHANGES = ['lost', 'drained', 'added'] as const;

const changesInColumns = (nodes: NonNullable<Simulation['abridged']>['nodes']): ChangedNode[] =>
  nodes.name.map((name, i) => ({
    name,
    change: CHANGES.find(([letter]) => letter === nodes.change[i]),
    requested: {
      cpuMillis: nodes.cpuMillis[i] ?? 0,
      memoryBytes: (nodes.memoryMebibytes[i] ?? 0) * 2 ** 20,
      pods: nodes.pods[i],
    },
    moves: { arrivals: nodes.arrivals[i] ?? 0, departures: nodes.departures[i] ?? 0 },
  }));

/** An abridged one has too few of the pods to draw any, so their moves are only counted. */
export const overlayOfSimulation = ({ nodes, pods, abridged }: Simulation): MapOverlay =>
  abridged
    ? { changedNodes: [...changesIn(nodes), ...changesInColumns(abridged.nodes)] }
    : { moves: pods.flatMap(movesOf), changedNodes: changesIn(nodes) };
