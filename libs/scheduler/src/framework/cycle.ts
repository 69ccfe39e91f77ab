import {
  isFinished,
  loadOf,
  NO_ROW,
  priorityOf,
  type BoundPods,
  type ClusterView,
  type ListedKind,
  type NodeLoad,
  type PodRecord,
  type PodRows,
  type PodSpec,
} from '@bayplan/cluster';
import { groupBy } from '@bayplan/common';
import { DEFAULT_PROFILE, profileNamed, type Profile, type SchedulerConfig } from './config';
import type { LoadFigures } from './load-figures';
import { tableOf, type NodeTable } from './node-table';
import { releaseOf, type Release } from './release';

/** One attempt to place one pod: all that plugins may read. Nodes are rows of `table`. */
export class Cycle {
  readonly spec: PodSpec;
  readonly table: NodeTable;
  readonly profile: Profile;
  readonly release: Release;
  /** By row: the pods of equal or higher priority for which preemption is making room. Filters count them as there. */
  readonly nominees: ReadonlyMap<number, readonly PodRecord[]>;
  /** The view's own record of the pod, which must not stand in its way. */
  readonly #self: PodRecord | undefined;
  readonly #loads: readonly NodeLoad[];
  readonly #figures: LoadFigures;

  constructor(
    readonly view: ClusterView,
    readonly pod: PodRecord,
    config: SchedulerConfig,
  ) {
    this.spec = pod.spec;
    this.table = tableOf(view.nodes());
    this.profile = profileNamed(config, pod.spec.schedulerName) ?? profileNamed(config) ?? DEFAULT_PROFILE;
    this.release = releaseOf(view);
    this.#figures = this.table.figures(this.release.accounting);
    this.#self = view.get('Pod', pod.namespace, pod.name);
    this.#loads = view.loads();

    const ownRow = this.table.rowOf(this.#self?.node);
    if (ownRow !== undefined) {
      this.#loads = this.#loads.with(ownRow, loadOf(this.load(ownRow).pods.filter((it) => it !== this.#self)));
    }

    const ahead = [...view.nominatedPods()].filter(
      (other) => other !== this.#self && priorityOf(other) >= priorityOf(pod),
    );
    this.nominees = groupBy(ahead, (other) => this.table.rowOf(other.nominatedNode));
  }

  load(row: number): NodeLoad {
    const load = this.#loads[row];
    if (!load) throw new RangeError(`No node in row ${row}`);
    return this.#figures.recount?.(load, row) ?? load;
  }

  /** Much cheaper to read than the load. They hold for this row alone, and until another cycle is asked. */
  figuresAt(row: number): LoadFigures {
    this.#figures.update(this.#loads, row);
    return this.#figures;
  }

  /** By row, what the pods request of a resource. It holds for these rows alone, and until another cycle is asked. */
  requestedOn(rows: readonly number[], resource: string, { padded = false } = {}): Float64Array {
    if (resource !== 'cpu' && resource !== 'memory') {
      const amounts = new Float64Array(this.#loads.length);
      for (const row of rows) amounts[row] = this.load(row).requested[resource] ?? 0;
      return amounts;
    }
    const figures = this.#figures;
    const loads = this.#loads;
    for (let i = 0; i < rows.length; i++) figures.update(loads, rows[i] ?? 0);
    if (resource === 'cpu') return padded ? figures.paddedCpu : figures.cpu;
    return padded ? figures.paddedMemory : figures.memory;
  }

  /** Scores that depend on a node's size and load, and on nothing else but `key`. Pods with equal requests share them. */
  scoresByLoad(key: string, rows: readonly number[], score: (rows: readonly number[]) => readonly number[]): number[] {
    return this.#figures.scores(key, this.#loads, rows, score);
  }

  /** Whether any node has a pod of lower priority. */
  outranksAnyPod(): boolean {
    const priority = priorityOf(this.pod);
    for (let row = 0; row < this.#loads.length; row++) {
      if ((this.figuresAt(row).lowestPriority[row] ?? 0) < priority) return true;
    }
    return false;
  }

  /** Where each of these pods counts, or `NO_ROW`. */
  rowsOfPods(sets: readonly BoundPods[], which: keyof PodRows): readonly number[] {
    const self = this.#self?.node === undefined ? undefined : this.#self;
    const rowsOf = (set: BoundPods) => {
      const rows = set.rowsIn(this.table.nodes)[which];
      const own = self ? set.pods.indexOf(self) : -1;
      return own < 0 ? rows : rows.with(own, NO_ROW);
    };
    if (sets.length === 1 && sets[0]) return rowsOf(sets[0]);
    const all: number[] = [];
    for (const set of sets) for (const row of rowsOf(set)) all.push(row);
    return all;
  }

  /** Where another pod counts; undefined where it counts nowhere. */
  rowOfPod(other: PodRecord): number | undefined {
    return other === this.#self || isFinished(other) ? undefined : this.table.rowOf(other.node);
  }

  /** Whether an object of this kind that the view lacks may exist all the same. */
  isUnread(kind: ListedKind): boolean {
    return !this.view.wasRead(kind);
  }
}
