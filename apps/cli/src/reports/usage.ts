import type {
  NodeSharing,
  ResourceUsage,
  Savings,
  UsageSummary,
  WorkloadUsage,
  WorkloadUsageDetail,
} from '@bayplan/api/usage';
import { workloadKey } from '@bayplan/cluster';
import { groupBy } from '@bayplan/common';
import {
  counted,
  describeTargetChange,
  explainAdvice,
  formatAmount,
  formatCpuAndMemory,
  formatPercent,
  formatRoom,
  listed,
} from '@bayplan/format';
import { table, type Column } from '../output/table';
import { heading, printable, wrapped } from '../output/terminal';
import { MAX_ROWS, remainder } from '../output/rows';

export interface UsageReport extends UsageSummary {
  readonly workloads: readonly WorkloadUsage[];
  /** Null where nothing is recommended. */
  readonly savings: Savings | null;
}

const wasteColumns: Column<Pick<WorkloadUsage, 'requested' | 'waste'>>[] = [
  { title: 'CPU REQ', right: true, cell: ({ requested }) => formatAmount('cpu', requested.cpuMillis) },
  { title: 'WASTE', right: true, cell: ({ waste }) => formatRoom('cpu', waste?.cpuMillis) },
  { title: 'MEM REQ', right: true, cell: ({ requested }) => formatAmount('memory', requested.memoryBytes) },
  { title: 'WASTE', right: true, cell: ({ waste }) => formatRoom('memory', waste?.memoryBytes) },
];

function describeSavings({ usageBasis, savings }: UsageReport, allWorkloads: number): string {
  if (usageBasis.source === 'reading') return 'Recommendations need a history: use --server or --prometheus-url.';
  if (!savings) return usageBasis.source === 'none' ? '' : 'There is no recommendation. Name a workload to see why.';
  const { workloads, nodesFreed, unplacedPods, note } = savings;
  const effect =
    nodesFreed < 0
      ? `take ${counted(-nodesFreed, 'more node')}`
      : `free ${nodesFreed ? counted(nodesFreed, 'node') : 'no node'}`;
  const unplaced = unplacedPods > 0 ? ` ${counted(unplacedPods, 'pod')} would fit nowhere.` : '';
  return `The recommendations for ${workloads} of ${counted(allWorkloads, 'workload')} would ${effect}. ${note}${unplaced}${savings.money ? ` ${savings.money.message}` : ''}`;
}

export function renderUsage(report: UsageReport): (string | undefined)[] {
  const { usageBasis, namespaces, workloads, cluster: totals, narrowedTo } = report;
  if (narrowedTo && namespaces.length === 0)
    return [wrapped(`No workload in ${narrowedTo.description} has a pod on a node.`)];
  const whose = narrowedTo ? `The workloads in ${narrowedTo.description}` : "The cluster's workloads";
  const waste = totals.waste ? `, of which ${formatCpuAndMemory(totals.waste, 'down')} go unused` : '';
  const byNamespace = table(namespaces.slice(0, MAX_ROWS), [
    { title: 'NAMESPACE', cell: ({ name }) => name },
    { title: 'WORKLOADS', right: true, cell: (row) => row.workloads },
    ...wasteColumns,
    { title: 'AT RISK', right: true, cell: ({ workloadsAtRisk }) => workloadsAtRisk || undefined },
  ]);
  const byWorkload = table(workloads.slice(0, MAX_ROWS), [
    { title: 'WORKLOAD', cell: workloadKey },
    { title: 'PODS', right: true, cell: ({ pods }) => pods },
    ...wasteColumns,
    { title: 'DATA', right: true, cell: ({ containers }) => formatPercent(containers[0]?.coverage) },
    { title: 'RISK', cell: ({ risks }) => risks[0]?.code },
  ]);
  return [
    `${wrapped(`${whose} request ${formatCpuAndMemory(totals.requested)}${waste}.`)}\n${wrapped(usageBasis.note)}`,
    totals.caveat ? wrapped(totals.caveat) : undefined,
    namespaces.length <= (narrowedTo ? 1 : 0) ? undefined : byNamespace + remainder(namespaces.length, 'namespace'),
    workloads.length > 0 ? byWorkload + remainder(workloads.length, 'workload') : undefined,
    wrapped(describeSavings(report, totals.workloads)),
  ];
}

function adviceOf(resource: string, { recommendation, withTarget }: ResourceUsage): string {
  if (withTarget)
    return `${formatAmount(resource, withTarget.request)}${withTarget.limit === null ? '' : ', limit too'}, with target`;
  if (recommendation.outcome !== 'change') return recommendation.outcome === 'keep' ? 'keep' : 'none';
  return `${formatAmount(resource, recommendation.request)}${recommendation.limit === null ? '' : ', limit too'}`;
}

function renderPodLevel({ podLevelRequests, podLevelLimits }: WorkloadUsage): string | undefined {
  if (!podLevelRequests && !podLevelLimits) return undefined;
  return table(
    [
      ['cpu', 'cpuMillis'],
      ['memory', 'memoryBytes'],
    ] as const,
    [
      { title: 'SHARED BY ALL CONTAINERS', cell: ([resource]) => resource },
      {
        title: 'REQUEST',
        right: true,
        cell: ([resource, key]) => formatAmount(resource, podLevelRequests?.[key] || null),
      },
      { title: 'LIMIT', right: true, cell: ([resource, key]) => formatAmount(resource, podLevelLimits?.[key] || null) },
    ],
  );
}

const lines = (texts: readonly string[]) => texts.map((text) => wrapped(text, '  ', '')).join('\n');

/** One sentence for the containers that have the same amount. */
function describeData({ containers }: WorkloadUsage): string[] {
  const groups = groupBy(containers, ({ data }) => data?.note);
  return [...groups].map(([note, own]) =>
    own.length === containers.length
      ? `This rests on ${note}.`
      : `For ${listed(own.map(({ name }) => name))}, this rests on ${note}.`,
  );
}

function renderAutoscalerChange({ autoscalerChange, patch }: WorkloadUsage): (string | undefined)[] {
  if (!autoscalerChange) return [];
  const { autoscaler, targets, command, notes } = autoscalerChange;
  const title = heading(`${patch ? 'Or apply it all' : 'Apply it'}, together with the autoscaler's target`);
  return [
    `${title}\n${lines(targets.map((target) => describeTargetChange(autoscaler, target)))}`,
    command ? printable(command) : undefined,
    lines(notes),
  ];
}

export function renderWorkloadUsage(report: WorkloadUsageDetail): (string | undefined)[] {
  const rows = report.containers.flatMap((container) => [
    { container, resource: 'cpu', usage: container.cpuMillis },
    { container, resource: 'memory', usage: container.memoryBytes },
  ]);
  const noKills = report.unknowns.includes('oom-kills') ? 'unknown' : 0;
  const body = table(rows, [
    { title: 'CONTAINER', cell: ({ container }) => container.name },
    { title: 'RESOURCE', cell: ({ resource }) => resource },
    ...(['request', 'limit', 'p50', 'p95', 'peak'] as const).map((field) => ({
      title: field.toUpperCase(),
      right: true,
      cell: ({ resource, usage }: (typeof rows)[number]) => formatAmount(resource, usage[field]),
    })),
    {
      title: 'OOM KILLS',
      right: true,
      cell: ({ container, resource }) => (resource === 'memory' ? container.oomKills || noKills : ''),
    },
    { title: 'DATA', right: true, cell: ({ container }) => formatPercent(container.coverage) },
    { title: 'ADVICE', cell: ({ resource, usage }) => adviceOf(resource, usage) },
  ]);
  return [
    `${heading(`${workloadKey(report)}, ${counted(report.pods, 'pod')}`)}\n${wrapped(report.usageBasis.note)}`,
    rows.length > 0 ? body : undefined,
    renderPodLevel(report),
    lines(report.risks.map(({ message }) => message)),
    lines(
      rows.map(({ container, resource, usage }) => `${container.name} ${resource}: ${explainAdvice(resource, usage)}`),
    ),
    lines([...describeData(report), ...(report.caveat ? [report.caveat] : [])]),
    report.patch ? printable(report.patch.command) : undefined,
    lines(report.notes),
    ...renderAutoscalerChange(report),
  ];
}

export function renderSharing({ node, allocatable, usageBasis, pods }: NodeSharing): (string | undefined)[] {
  const body = table(pods, [
    { title: 'POD', cell: ({ namespace, name }) => `${namespace}/${name}` },
    { title: 'CPU REQ', right: true, cell: ({ cpuMillis }) => formatAmount('cpu', cpuMillis.guaranteed) },
    { title: 'USED', right: true, cell: ({ cpuMillis }) => formatAmount('cpu', cpuMillis.used) },
    { title: 'CONTENDED', right: true, cell: ({ cpuMillis }) => formatRoom('cpu', cpuMillis.contended) },
    { title: 'MEM REQ', right: true, cell: ({ memoryBytes }) => formatAmount('memory', memoryBytes.guaranteed) },
    { title: 'LIMIT', right: true, cell: ({ memoryBytes }) => formatAmount('memory', memoryBytes.limit) },
    { title: 'USED', right: true, cell: ({ memoryBytes }) => formatAmount('memory', memoryBytes.used) },
    {
      title: 'EVICTED',
      right: true,
      cell: ({ eviction }) => eviction.rank ?? (eviction.reason.startsWith('never') ? 'never' : undefined),
    },
  ]);
  const legend =
    'A pod is guaranteed its request. CONTENDED is the CPU that it gets when every pod wants all it can. ' +
    'EVICTED is its turn when memory runs short, where its usage is known.';
  return [
    heading(`${node}: ${formatCpuAndMemory(allocatable, 'down')}, ${counted(pods.length, 'pod')}`),
    pods.length > 0 ? body : undefined,
    `${wrapped(legend)}\n${wrapped(usageBasis.note)}`,
  ];
}
