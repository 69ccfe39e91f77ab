import type { NodeRecord } from '../kinds/node';
import type { NodeLoad } from './node-load';
import { rowsOf } from './node-roster';

/** Every node's load in an array, mended as pods change. Placing a pod reads thousands, and lookups would dominate. */
export class NodeLoads {
  readonly #outdatedRows = new Set<number>();

  constructor(
    private readonly nodes: readonly NodeRecord[],
    private loads: NodeLoad[],
    /** Whether a fork has the same array. */
    private isShared = false,
  ) {}

  fork(): NodeLoads {
    const fork = new NodeLoads(this.nodes, this.loads, (this.isShared = true));
    for (const row of this.#outdatedRows) fork.#outdatedRows.add(row);
    return fork;
  }

  outdate(nodeName: string): void {
    const row = rowsOf(this.nodes).get(nodeName);
    if (row !== undefined) this.#outdatedRows.add(row);
  }

  current(loadOf: (node: NodeRecord) => NodeLoad): readonly NodeLoad[] {
    if (this.#outdatedRows.size === 0) return this.loads;
    const loads = this.isShared ? this.loads.slice() : this.loads;
    this.isShared = false;
    for (const row of this.#outdatedRows) {
      const node = this.nodes[row];
      if (node) loads[row] = loadOf(node);
    }
    this.#outdatedRows.clear();
    return (this.loads = loads);
  }
}
