import { compareText } from '@bayplan/common';
import type { FilterName } from './framework/config';
import type { Cycle } from './framework/cycle';
import { NodeChange, type ChangedPods } from './framework/node-change';
import type { Column } from './framework/node-table';
import { refusalsOf, type Filter } from './framework/plugin';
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

  /** The sentence of a FailedScheduling event, given the report on every node. */
  message(reports: readonly (Report | undefined)[]): string {
    if (reports.length === 0) return 'no nodes available to schedule pods';
    const counts = new Map<string, number>();
    for (const report of reports) {
      if (report === OUTSIDE_PINS && !this.cycle.release.reportsNodesOutsidePins) continue;
      for (const reason of report?.reasons ?? []) counts.set(reason, (counts.get(reason) ?? 0) + 1);
    }
    const entries = this.#rejection?.reasons ?? [...counts].map(([reason, count]) => `${count} ${reason}`);
    const tail = entries.length > 0 ? ` ${entries.toSorted(compareText).join(', ')}.` : '';
    return `0/${reports.length} nodes are available:${tail}`;
  }

  #withNominees(row: number): ChangedPods | undefined {
    const nominees = this.cycle.nominees.get(row);
    return nominees && new NodeChange(nominees);
  }
}
