import type { Cycle } from './cycle';
import { NO_CHANGE, type ChangedPods } from './node-change';
import type { Refusal } from './refusal';
import type { Scores } from './scores';

export interface Filter {
  /** The hot path: it allocates nothing. */
  admits(row: number): boolean;
  /** Set where it asks only about the node, and most pods ask alike. Filters with equal keys answer alike. */
  readonly key?: string;
  /** Everything that is wrong with a node that is not admitted, in the order in which the scheduler checks. */
  refusals(row: number): Refusal[];
  /** A shortcut to what the scheduler reports of a node that is not admitted. It gives equal reports as one array. */
  readonly reasons?: (row: number) => readonly string[];
  /** The same as `refusals`, if the node's pods were changed: empty where it would then be admitted. Absent where pods make no difference. */
  readonly refusalsAfter?: (row: number, change: ChangedPods) => Refusal[];
  /** A shortcut to whether a node that is not admitted might be, if pods left it. */
  readonly isResolvable?: (row: number) => boolean;
  /** Set where the pod is refused before any node is looked at. */
  readonly rejection?: Refusal;
}

/** Preparing does the work that is the same for every node. It gives undefined where the plugin has nothing to say. */
export interface FilterPlugin {
  prepareFilter(cycle: Cycle): Filter | undefined;
}

export interface ScorePlugin {
  score(cycle: Cycle, feasible: readonly number[]): Scores | undefined;
}

export const rejectAll = (rejection: Refusal): Filter => ({
  admits: () => false,
  refusals: () => [rejection],
  rejection,
});

/** A filter whose answer depends on the pods that are bound. */
export const byPods = (
  admits: Filter['admits'],
  refusalsAfter: Required<Filter>['refusalsAfter'],
  reasons?: Filter['reasons'],
): Filter => ({
  admits,
  reasons,
  refusals: (row) => refusalsAfter(row, NO_CHANGE),
  refusalsAfter,
});

/** `reasons` for a filter that has only one. */
export function always(reason: string): Filter['reasons'] {
  const reasons = [reason];
  return () => reasons;
}

export function refusalsOf(filter: Filter, row: number, change?: ChangedPods): Refusal[] {
  if (change && filter.refusalsAfter) return filter.refusalsAfter(row, change);
  return filter.admits(row) ? [] : filter.refusals(row);
}

/** For a plugin that reports only the first thing that is wrong. */
export function allOf(filters: readonly Filter[]): Filter | undefined {
  if (filters.length < 2) return filters[0];
  const refusals = (row: number, change?: ChangedPods) => {
    const all: Refusal[] = [];
    for (const filter of filters) all.push(...refusalsOf(filter, row, change));
    return all;
  };
  return {
    admits(row) {
      for (const filter of filters) if (!filter.admits(row)) return false;
      return true;
    },
    reasons: filters.every(({ reasons }) => reasons)
      ? (row) => filters.find((filter) => !filter.admits(row))?.reasons?.(row) ?? []
      : undefined,
    refusals,
    refusalsAfter: refusals,
  };
}
