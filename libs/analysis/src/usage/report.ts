import {
  addInto,
  toResources,
  workloadKey,
  type ClusterView,
  type Resources,
  type WorkloadRef,
} from '@bayplan/cluster';
import { formatTime } from '@bayplan/format';
import { compareText, groupBy, sumOf, type Work } from '@bayplan/common';
import { regularNodes } from '../capacity/packing';
import type { WorkloadRollup } from '../rollups';
import { caveatOf, caveatOfSum } from './caveats';
import { changesOf } from './patch';
import {
  quantilesOf,
  shareOfCluster,
  workloadUsage,
  type Totals,
  type UsageContext,
  type WorkloadUsage,
} from './workload-usage';

export const allocatableOfCluster = (view: ClusterView): Resources =>
  toResources(regularNodes(view).reduce((total, node) => addInto(total, node.allocatable), {}));

/** Leaves out the workloads with neither a pod on a node nor any usage. Rollups are by `workloadKey`. */
export function* usageOfWorkloads(
  context: UsageContext,
  workloads: readonly WorkloadRef[],
  rollups?: ReadonlyMap<string, WorkloadRollup>,
): Work<WorkloadUsage[]> {
  const reports: WorkloadUsage[] = [];
  for (const workload of workloads) {
    const report = workloadUsage(context, workload, rollups?.get(workloadKey(workload)));
    if (report.pods > 0 || report.waste || report.riskScore > 0) reports.push(report);
    yield;
  }
  return reports;
}

type Ranking = 'waste' | 'risk';

const scoreOf = ({ riskScore, wasteShare }: Totals, by: Ranking) => (by === 'risk' ? riskScore : (wasteShare ?? -1));

const SORT_DIGITS = 15;
const descending = (value: number) =>
  String(Math.max(0, 10 ** SORT_DIGITS - 1 - Math.round((value + 1) * 1e9))).padStart(SORT_DIGITS, '0');

/** Sorts the worst first and unknown waste last, and is unique, so it can serve as a cursor. */
export const rankKey = (report: WorkloadUsage, by: Ranking): string =>
  descending(scoreOf(report, by)) + workloadKey(report);

function groupOf(reports: readonly WorkloadUsage[], allocatable: Resources) {
  const sum = (parts: readonly Resources[]): Resources => ({
    cpuMillis: sumOf(parts, (part) => part.cpuMillis),
    memoryBytes: sumOf(parts, (part) => part.memoryBytes),
  });
  const known = reports.flatMap(({ waste }) => waste ?? []);
  const waste = known.length > 0 ? sum(known) : null;
  const totals: Totals = {
    requested: sum(reports.map(({ requested }) => requested)),
    waste,
    wasteShare: shareOfCluster(waste, allocatable),
    riskScore: reports.reduce((worst, { riskScore }) => Math.max(worst, riskScore), 0),
  };
  // Nearly always some workload has not started in the period, so that is said only of each.
  const unknowns = reports.flatMap((report) => report.unknowns.filter((unknown) => unknown !== 'start-up'));
  return {
    workloads: reports.length,
    workloadsAtRisk: reports.filter(({ riskScore }) => riskScore > 0).length,
    recommendations: reports.filter(({ containers }) => changesOf(containers).size > 0).length,
    caveat: [caveatOfSum(known.length, reports.length), caveatOf(unknowns)].filter(Boolean).join(' ') || null,
    ...totals,
  };
}

export function summariseUsage(reports: readonly WorkloadUsage[], allocatable: Resources, by: Ranking = 'waste') {
  const namespaces = [...groupBy(reports, ({ namespace }) => namespace)]
    .map(([name, own]) => ({ name, ...groupOf(own, allocatable) }))
    .sort((a, b) => scoreOf(b, by) - scoreOf(a, by) || compareText(a.name, b.name));
  return { cluster: groupOf(reports, allocatable), namespaces };
}

/** `hours` are by their start. */
export const hourlySeries = (hours: ReadonlyMap<number, WorkloadRollup>) =>
  [...hours]
    .sort(([a], [b]) => a - b)
    .flatMap(([start, { containers }]) =>
      [...containers].map(([container, seen]) => ({
        time: formatTime(start),
        container,
        oomKills: seen.oomKills.size,
        cpuMillis: quantilesOf(seen.cpuMillis, 'cpu'),
        memoryBytes: quantilesOf(seen.memoryBytes, 'memory'),
      })),
    );
