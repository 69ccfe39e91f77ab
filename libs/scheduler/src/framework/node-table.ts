import { labelOf, rosterOf, rowsOf, ZONE_LABEL, type NodeRecord } from '@bayplan/cluster';
import { groupBy, isIdentical, memoise } from '@bayplan/common';
import { recountBy, type Accounting } from './accounting';
import { LoadFigures } from './load-figures';
import { amountOf } from './resources';
import { zeros } from './scores';

export const NO_DOMAIN = -1;
const MAX_COLUMNS = 1024;
/** Each may keep the nodes of long ago alive. */
const MAX_HANDED_ON = 32;
const BLANK = -1;

/** The values that nodes have for one label, numbered. */
export class Topology {
  readonly values: string[] = [];
  /** By row. */
  readonly domains: Int32Array;
  /** Whether every node has the label. */
  readonly isComplete: boolean;

  constructor(nodes: readonly NodeRecord[], key: string) {
    const numbers = new Map<string, number>();
    this.domains = new Int32Array(nodes.length);
    nodes.forEach(({ labels }, row) => {
      const value = labelOf(labels, key);
      let domain = value === undefined ? NO_DOMAIN : numbers.get(value);
      if (value !== undefined && domain === undefined) numbers.set(value, (domain = this.values.push(value) - 1));
      this.domains[row] = domain ?? NO_DOMAIN;
    });
    this.isComplete = !this.domains.includes(NO_DOMAIN);
  }

  domainOf(row: number): number {
    return this.domains[row] ?? NO_DOMAIN;
  }

  /** Nodes without the label count as one more domain. */
  countDomains(rows: readonly number[]): number {
    const seen = zeros(this.values.length + 1);
    const most = this.values.length + Number(!this.isComplete);
    let count = 0;
    for (let i = 0; i < rows.length && count < most; i++) {
      const slot = this.domainOf(rows[i] ?? 0) + 1;
      if (seen[slot] === 0) count++;
      seen[slot] = 1;
    }
    return count;
  }
}

/** A whole number, not negative, for each row. It is filled in as it is read. */
export class Column {
  constructor(
    private readonly cells: Int32Array,
    private readonly compute: (row: number) => number,
  ) {}

  get length(): number {
    return this.cells.length;
  }

  at(row: number): number {
    const cell = this.cells[row] ?? BLANK;
    return cell === BLANK ? (this.cells[row] = this.compute(row)) : cell;
  }
}

/** A column's cells, and the nodes that they are for. */
interface Filled {
  readonly nodes: readonly NodeRecord[];
  readonly cells: Int32Array;
}

/** A simulation makes a new table for each cordon, and all its other rows are as they were. */
function cellsFor(nodes: readonly NodeRecord[], earlier: Filled | undefined): Int32Array {
  if (!earlier) return new Int32Array(nodes.length).fill(BLANK);
  const [cells, before] = [earlier.cells.slice(), earlier.nodes];
  for (let row = 0; row < nodes.length; row++) if (!isIdentical(nodes[row], before[row])) cells[row] = BLANK;
  return cells;
}

/** What depends only on the nodes' names, labels and sizes. */
interface RosterCache {
  readonly topologies: Map<string, Topology>;
  readonly allocatable: Map<string, Float64Array>;
  readonly figures: Map<Accounting | undefined, LoadFigures>;
  /** By key, the column that was last made. */
  readonly columns: Map<string, Filled>;
  visitingOrder?: readonly number[];
}

const cacheOf = memoise((_roster: object): RosterCache => ({
  topologies: new Map(),
  allocatable: new Map(),
  figures: new Map(),
  columns: new Map(),
}));

/** Numbers the nodes, and keeps what depends on them alone. It lasts until a node changes. */
export class NodeTable {
  readonly #rows: ReadonlyMap<string, number>;
  readonly #lasting: RosterCache;
  readonly #columns = new Map<string, Column>();

  constructor(readonly nodes: readonly NodeRecord[]) {
    this.#rows = rowsOf(nodes);
    this.#lasting = cacheOf(rosterOf(nodes));
  }

  rowOf(name: string | undefined): number | undefined {
    return name === undefined ? undefined : this.#rows.get(name);
  }

  node(row: number): NodeRecord {
    const node = this.nodes[row];
    if (!node) throw new RangeError(`No node in row ${row}`);
    return node;
  }

  topology(key: string): Topology {
    let topology = this.#lasting.topologies.get(key);
    if (!topology) this.#lasting.topologies.set(key, (topology = new Topology(this.nodes, key)));
    return topology;
  }

  /** By row. */
  allocatable(resource: string): Float64Array {
    let amounts = this.#lasting.allocatable.get(resource);
    if (!amounts) {
      amounts = new Float64Array(this.nodes.map(({ allocatable }) => amountOf(allocatable, resource)));
      this.#lasting.allocatable.set(resource, amounts);
    }
    return amounts;
  }

  figures(accounting: Accounting | undefined): LoadFigures {
    let figures = this.#lasting.figures.get(accounting);
    if (!figures) {
      figures = new LoadFigures(this.nodes.length, accounting && recountBy(accounting, this.nodes.length));
      this.#lasting.figures.set(accounting, figures);
    }
    return figures;
  }

  /** `key` must hold all that `compute` depends on, besides the one node: pods with equal rules share a column. */
  column(key: string, compute: (node: NodeRecord, row: number) => number): Column {
    let column = this.#columns.get(key);
    if (column) return column;
    const { nodes } = this;
    const { columns: latest } = this.#lasting;
    const cells = cellsFor(nodes, latest.get(key));
    if (latest.size >= MAX_HANDED_ON) latest.clear();
    latest.set(key, { nodes, cells });
    column = new Column(cells, (row) => compute(this.node(row), row));
    if (this.#columns.size >= MAX_COLUMNS) this.#columns.clear();
    this.#columns.set(key, column);
    return column;
  }

  /** The scheduler takes one node from each zone in turn, so that a sample covers them all. */
  get visitingOrder(): readonly number[] {
    if (this.#lasting.visitingOrder) return this.#lasting.visitingOrder;
    const zones = this.topology(ZONE_LABEL);
    let groups = [...groupBy(this.nodes.keys(), (row) => zones.domainOf(row)).values()];
    const order: number[] = [];
    for (let turn = 0; groups.length > 0; turn++) {
      for (const rows of groups) order.push(rows[turn] ?? 0);
      groups = groups.filter((rows) => rows.length > turn + 1);
    }
    return (this.#lasting.visitingOrder = order);
  }
}

export const tableOf = memoise((nodes: readonly NodeRecord[]) => new NodeTable(nodes));
