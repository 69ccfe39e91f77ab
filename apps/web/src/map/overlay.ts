import type { Simulation } from '@bayplan/api/simulation';
import type { PodName } from '../url/subject';
import type { Colouring } from './colouring';
import type { Amounts } from './model';

interface PodMove extends PodName {
  readonly fromNode: string | null;
  readonly toNode: string | null;
}

/** What a page lays over the map. Nodes go by name. */
export interface MapOverlay {
  /** In place of the chosen metric. */
  readonly colouring?: Colouring;
  /** Drawn as ghosts where they arrive, and struck out where they leave. */
  readonly moves?: readonly PodMove[];
  readonly changedNodes?: readonly {
    readonly name: string;
    readonly change?: 'lost' | 'drained' | 'added';
    readonly requested?: Amounts;
    /** For a node that the map does not have. */
    readonly absent?: { readonly zone: string | null; readonly pool: string | null; readonly allocatable: Amounts };
  }[];
}

export const overlayOfSimulation = ({ nodes, pods }: Simulation): MapOverlay => ({
  moves: pods.filter(({ outcome }) => outcome !== 'blocked'),
  changedNodes: nodes.map(({ name, change, requestedAfter, zone, pool, allocatable }) => ({
    name,
    change: change === 'pods' ? undefined : change,
    requested: requestedAfter,
    absent: change === 'added' ? { zone, pool, allocatable } : undefined,
  })),
});
