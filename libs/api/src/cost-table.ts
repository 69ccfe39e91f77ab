// The table of costs, for the command, the report and the dashboard alike. It imports no schema.
import { capitalised, describeMoneyUnit } from '@bayplan/format';
import type { CostItem, CostOverview } from './money';

export interface CostRow extends Omit<CostItem, 'name' | 'pods' | 'unpricedPods'> {
  readonly name: string;
  readonly pods: number | null;
  readonly unpricedPods: number | null;
}

export const COST_AMOUNTS = [
  { key: 'cost', label: 'Cost' },
  { key: 'waste', label: 'Waste' },
  { key: 'needed', label: 'Needed' },
  { key: 'unmeasured', label: 'Usage unknown' },
] as const;

/** "Workload", or a label's key. */
export const titleOfGrouping = (by: string): string => (by.startsWith('label:') ? by.slice(6) : capitalised(by));

/** No workload, namespace or label's value has brackets. */
const apart = (name: string, cost: number): CostRow => ({
  name: `(${name})`,
  workload: null,
  pods: null,
  unpricedPods: null,
  cost,
  waste: null,
  needed: null,
  unmeasured: null,
});

/** The items, and after them what belongs to none, so that the costs add up to the nodes' total. */
export function costRowsOf({ totals }: CostOverview, items: readonly CostItem[]): Record<'own' | 'rest', CostRow[]> {
  const others = totals?.otherNamespaces ? [apart('other namespaces', totals.otherNamespaces)] : [];
  return {
    own: items.map((item) => ({ ...item, name: item.name ?? '(no label)' })),
    rest: totals ? [...others, apart('idle room', totals.idle)] : [],
  };
}

export const csvHeadingOf = (label: string, { prices }: CostOverview): string =>
  `${label} (${describeMoneyUnit(prices)})`;
