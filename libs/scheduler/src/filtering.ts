import { compareText, entryOf, memoise } from '@bayplan/common';
import type { FilterName } from './framework/config';
import type { Cycle } from './framework/cycle';
import { NodeChange, type ChangedPods } from './framework/node-change';
import type { Column } from './framework/node-table';
import { refusalsOf, type Filter } from './framework/plugin';
import { zeros } from './framework/scores';
import { PLUGINS } from './plugins';
import { pinnedNames } from './plugins/node-affinity';
import type { Refusal } from './framework/refusal';

export type PluginRefusal = Refusal & { readonly plugin: FilterName };

/** What the scheduler itself reports of a refused node: the first plugin that fails, and no other. */
export interface Report {
  readonly plugin: FilterName;
  readonly reasons: readonly string[];
}

export interface Failure {
  readonly plugin: FilterName;
  readonly refusals: readonly Refusal[];
}

const OUTSIDE_PINS: Report = { plugin: 'NodeAffinity', reasons: ["node(s) didn't satisfy plugin(s) [NodeAffinity]"] };

/** The other plugins stop at the first thing that is wrong. */
const REPORTS_EVERY_REASON: readonly FilterName[] = ['NodeResourcesFit', 'VolumeBinding'];

const REMOVABLE: ReadonlySet<Refusal['kind']> = new Set([
  'host-port',
  'claim-in-use',
  'attach-limit',
  'spread-skew',
  'pod-anti-affinity',
  'existing-anti-affinity',
]);

export function dependsOnPods({ refusals }: Failure): boolean {
  const [first] = refusals;
  if (first?.kind !== 'resource') return first !== undefined && REMOVABLE.has(first.kind);
  return refusals.every((it) => it.kind !== 'resource' || it.resource === 'pods' || it.asked <= it.allocatable);
}

/** What is reported of the nodes that the filters with a key refuse. It lasts as long as their column. */
const reasonsBehind = memoise((_isOpen: Column) => ({
  byRow: [] as (readonly string[] | undefined)[],
  byText: new Map<string, readonly string[]>(),
}));

const rowsOpenIn = memoise((isOpen: Column) => {
  const open = new Uint8Array(isOpen.length);
  for (let row = 0; row < open.length; row++) open[row] = isOpen.at(row);
  return open;
});

/** A profile's filters, prepared for one pod. */
export class Filtering {
  readonly #filters: { readonly plugin: FilterName; readonly filter: Filter }[] = [];
  /** The joint answer of the filters that have a key. */
  readonly #isOpen: Column;
  /** The other filters. The one that last refused a node comes first, since it is the likeliest to refuse the next. */
  readonly #others: Filter[] = [];
  readonly #hasNominees: boolean;
  readonly #rejection: Report | undefined;
  /** Where the pod names the only nodes that it may use. */
  readonly pins: ReadonlySet<string> | undefined;

  constructor(readonly cycle: Cycle) {
    const keyed: Filter[] = [];
    for (const plugin of cycle.profile.filters) {
      const filter = PLUGINS[plugin].prepareFilter(cycle);
      if (!filter) continue;
      this.#filters.push({ plugin, filter });
      (filter.key === undefined ? this.#others : keyed).push(filter);
      if (filter.rejection) this.#rejection ??= { plugin, reasons: [filter.rejection.reason] };
      if (plugin === 'NodeAffinity') this.pins = pinnedNames(cycle.spec);
    }
    this.#hasNominees = cycle.nominees.size > 0;
    const key = `open ${keyed.map((filter) => filter.key).join()}`;
    this.#isOpen = cycle.table.column(key, (_, row) => Number(keyed.every((filter) => filter.admits(row))));
  }

  admits(row: number): boolean {
    if (this.#isOpen.at(row) === 0) return false;
    const others = this.#others;
    for (let i = 0; i < others.length; i++) {
      if (others[i]?.admits(row) === true) continue;
      if (i > 0) others.unshift(...others.splice(i, 1));
      return false;
    }
    return !this.#hasNominees || !this.cycle.nominees.has(row) || !this.firstFailure(row);
  }

  /** By row, 1 where the node passes the filters to which other pods make no difference. Many pods get the same array. */
  allowedRows(): Uint8Array {
    const open = rowsOpenIn(this.#isOpen);
    const others = this.#others.filter(({ refusalsAfter }) => !refusalsAfter);
    if (others.length === 0) return open;
    return open.map((isOpen, row) => Number(isOpen === 1 && others.every((filter) => filter.admits(row))));
  }

  /** Up to `most` of these rows, going round from the one at `start`. */
  firstAdmitted(rows: readonly number[], start: number, most: number): number[] {
    const found = zeros(most);
    let count = 0;
    for (let left = rows.length, at = start; left > 0 && count < most; left--) {
      const row = rows[at] ?? 0;
      if (this.admits(row)) found[count++] = row;
      at = at + 1 < rows.length ? at + 1 : 0;
    }
    if (count < most) found.length = count;
    return found;
  }

  refusals(row: number): PluginRefusal[] {
    const change = this.#withNominees(row);
    const refusals: PluginRefusal[] = [];
    for (const { plugin, filter } of this.#filters) {
      // With the spread first, V8 takes several times as long.
      for (const refusal of refusalsOf(filter, row, change)) refusals.push({ plugin, ...refusal });
    }
    return refusals;
  }

  /** The filter at which the scheduler stops. Undefined for a feasible node. */
  firstFailure(row: number, change = this.#withNominees(row)): Failure | undefined {
    for (const { plugin, filter } of this.#filters) {
      const refusals = refusalsOf(filter, row, change);
      if (refusals.length > 0) return { plugin, refusals };
    }
    return undefined;
  }

  /** Whether the pod would be admitted after this change, to a node that only its pods keep it from. */
  admitsAfter(row: number, change: ChangedPods): boolean {
    for (const { refusalsAfter } of this.#others)
      if (refusalsAfter && refusalsAfter(row, change).length > 0) return false;
    return true;
  }

  /** Whether the node is refused, and removing pods could change the first failing filter's answer. */
  isResolvable(row: number): boolean {
    if (this.isRuledOut(row)) return false;
    if (!this.#hasNominees || !this.cycle.nominees.has(row)) {
      const isOpen = this.#isOpen.at(row) === 1;
      const first = this.#filters.find(({ filter }) => (filter.key === undefined || !isOpen) && !filter.admits(row));
      if (!first?.filter.refusalsAfter) return false;
      if (first.filter.isResolvable) return first.filter.isResolvable(row);
    }
    const failure = this.firstFailure(row);
    return failure !== undefined && dependsOnPods(failure);
  }

  /** Whether the pod is refused before this node's filters are run. */
  isRuledOut(row: number): boolean {
    return this.#rejection !== undefined || this.pins?.has(this.cycle.table.node(row).name) === false;
  }

  /** Undefined for a feasible node. */
  report(row: number): Report | undefined {
    if (this.isRuledOut(row)) return this.#rejection ?? OUTSIDE_PINS;
    const failed = this.admits(row) ? undefined : this.firstFailure(row);
    if (!failed) return undefined;
    const reasons = failed.refusals.map(({ reason }) => reason);
    const { plugin } = failed;
    return { plugin, reasons: REPORTS_EVERY_REASON.includes(plugin) ? [...new Set(reasons)] : reasons.slice(0, 1) };
  }

  /** The sentence of a FailedScheduling event. A lost zone asks for thousands, each about every node. */
  message(reasonsAt = this.#reasonFinder()): string {
    const nodes = this.cycle.table.nodes.length;
    if (nodes === 0) return 'no nodes available to schedule pods';
    const alike = new Map<readonly string[] | undefined, { nodes: number }>();
    for (let row = 0; row < nodes; row++) {
      const reasons = reasonsAt(row);
      const known = alike.get(reasons);
      if (known) known.nodes++;
      else alike.set(reasons, { nodes: 1 });
    }
    if (!this.cycle.release.reportsNodesOutsidePins) alike.delete(OUTSIDE_PINS.reasons);
    const counts = new Map<string, number>();
    for (const [reasons = [], same] of alike) {
      for (const reason of reasons) counts.set(reason, (counts.get(reason) ?? 0) + same.nodes);
    }
    const entries = this.#rejection?.reasons ?? [...counts].map(([reason, count]) => `${count} ${reason}`);
    const tail = entries.length > 0 ? ` ${entries.toSorted(compareText).join(', ')}.` : '';
    return `0/${nodes} nodes are available:${tail}`;
  }

  /** Gives the reasons of `report`, without the details that it works out on the way. */
  #reasonFinder(): (row: number) => readonly string[] | undefined {
    const inFull = (row: number) => this.report(row)?.reasons;
    const others = this.#filters.map(({ filter }) => filter).filter(({ key }) => key === undefined);
    const keyedComeFirst =
      this.#filters.findIndex(({ filter }) => filter === others[0]) === this.#filters.length - others.length;
    if (this.#rejection || this.pins || !keyedComeFirst) return inFull;
    const { byRow, byText } = reasonsBehind(this.#isOpen);
    byRow.length = this.cycle.table.nodes.length;
    const shared = (reasons: readonly string[] = []) => entryOf(byText, reasons.join(), () => reasons);
    return (row) => {
      if (this.#isOpen.at(row) === 0) return (byRow[row] ??= shared(inFull(row)));
      if (this.#hasNominees && this.cycle.nominees.has(row)) return inFull(row);
      for (const filter of others) if (!filter.admits(row)) return filter.reasons?.(row) ?? inFull(row);
      return undefined;
    };
  }

  #withNominees(row: number): ChangedPods | undefined {
    const nominees = this.cycle.nominees.get(row);
    return nominees && new NodeChange(nominees);
  }
}
