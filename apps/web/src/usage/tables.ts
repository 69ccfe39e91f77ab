import type { ContainerUsage, ResourceUsage, UsageSummary, WorkloadUsage } from '@bayplan/api/usage';
import { SECOND_MS, sumOf } from '@bayplan/common';
import { explainAdvice, formatDuration } from '@bayplan/format';
import { CPU, MEMORY, roomOf, type Sized } from '../capacity/resources';
import { amountColumn, countColumn, shareColumn, textColumn } from '../ui/columns';
import type { Column } from '../ui/table';
import { qualifiedName } from '../url/subject';

type Totals = Pick<WorkloadUsage, 'requested' | 'waste' | 'wasteShare'>;
type NamespaceUsage = UsageSummary['namespaces'][number];
type WorkloadRow = { workload: WorkloadUsage };
export type ContainerRow = WorkloadRow & { container: ContainerUsage };

const unused = <Row>(resource: Sized, width: number, of: (row: Row) => Totals) =>
  amountColumn(
    `${resource.name}-unused`,
    `${resource.label} unused`,
    width,
    roomOf(resource),
    (row: Row) => of(row).waste?.[resource.key] ?? null,
  );

export const NAMESPACE_COLUMNS: Column<NamespaceUsage>[] = [
  textColumn('name', 'Namespace', 130, ({ name }) => name),
  unused(CPU, 104, (row) => row),
  unused(MEMORY, 128, (row) => row),
  countColumn('risk', 'At risk', 76, (row) => row.workloadsAtRisk),
];

const WORKLOAD = textColumn('workload', 'Workload', 220, ({ workload }: WorkloadRow) => qualifiedName(workload));
const IDENTITY: Column<WorkloadRow>[] = [
  WORKLOAD,
  textColumn('kind', 'Kind', 104, ({ workload }) => workload.kind),
  countColumn('pods', 'Pods', 64, ({ workload }) => workload.pods),
];

/** That of the container with the least. */
function coverageOf({ containers }: WorkloadUsage): number | null {
  const known = containers.flatMap(({ coverage }) => coverage ?? []);
  return known.length > 0 ? Math.min(...known) : null;
}

export const WASTE_COLUMNS: Column<WorkloadRow>[] = [
  ...IDENTITY,
  ...[CPU, MEMORY].flatMap((resource) => [
    amountColumn(
      `${resource.name}-requested`,
      `${resource.label} requested`,
      136,
      resource,
      ({ workload }: WorkloadRow) => workload.requested[resource.key],
    ),
    unused(resource, 124, ({ workload }: WorkloadRow) => workload),
  ]),
  shareColumn('share', 'Of the cluster', 112, ({ workload }) => workload.wasteShare),
  shareColumn('coverage', 'Coverage', 92, ({ workload }) => coverageOf(workload)),
];

export const RISK_COLUMNS: Column<WorkloadRow>[] = [
  ...IDENTITY,
  countColumn('oom', 'OOM kills', 92, ({ workload }) => sumOf(workload.containers, ({ oomKills }) => oomKills)),
  textColumn('risks', 'Risk', 640, ({ workload }) => workload.risks.map(({ message }) => message).join(' ')),
];

/** Also one that needs a new target for the workload's autoscaler. */
export const changeOf = ({ recommendation, withTarget }: ResourceUsage) =>
  recommendation.outcome === 'change' ? recommendation : withTarget;

export function recommendationColumns(resource: Sized): Column<ContainerRow>[] {
  const of = ({ container }: ContainerRow) => container[resource.key];
  const amount = (key: 'request' | 'limit' | 'p50' | 'p95' | 'peak', label: string) =>
    amountColumn(key, label, 88, resource, (row: ContainerRow) => of(row)[key]);
  const setting = (key: 'request' | 'limit', label: string, podLevel: 'podLevelRequests' | 'podLevelLimits') => ({
    ...amount(key, label),
    text: (row: ContainerRow) =>
      of(row)[key] === null && row.workload[podLevel]?.[resource.key] ? 'Pod-level' : resource.format(of(row)[key]),
  });
  return [
    { ...WORKLOAD, width: 180 },
    textColumn('container', 'Container', 104, ({ container }) => container.name),
    setting('request', 'Request', 'podLevelRequests'),
    setting('limit', 'Limit', 'podLevelLimits'),
    amount('p50', 'p50'),
    amount('p95', 'p95'),
    amount('peak', 'Peak'),
    amountColumn('recommended', 'Recommended', 120, resource, (row) => changeOf(of(row))?.request ?? null),
    {
      ...countColumn('data', 'Data', 80, ({ container }: ContainerRow) => container.data?.seconds ?? 0),
      text: ({ container }) => formatDuration((container.data?.seconds ?? 0) * SECOND_MS),
    },
    textColumn('why', 'Why', 364, (row) => explainAdvice(resource.name, of(row))),
  ];
}

const ORDER = { change: 0, refused: 1, keep: 2 };
const orderOf = (usage: ResourceUsage) => ORDER[changeOf(usage) ? 'change' : usage.recommendation.outcome];

/** Changes first, then what is withheld; otherwise in the order given. */
export const containersOf = (workloads: readonly WorkloadUsage[], { key }: Sized): ContainerRow[] =>
  workloads
    .flatMap((workload) => workload.containers.map((container) => ({ workload, container })))
    .sort((a, b) => orderOf(a.container[key]) - orderOf(b.container[key]));

/** "Requests: −2 cores, +1 GiB". */
export function describeRelease({ cpuMillis, memoryBytes }: { cpuMillis: number; memoryBytes: number }): string {
  const change = (amount: number, { format, formatRoom }: Sized) =>
    amount < 0 ? `+${format(-amount)}` : `−${formatRoom(amount)}`;
  return `Requests: ${change(cpuMillis, CPU)}, ${change(memoryBytes, MEMORY)}`;
}
