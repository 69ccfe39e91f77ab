import type { Finding } from '@bayplan/api/findings';
import type { Node, Summary, Workload } from '@bayplan/api/inventory';
import type { ObjectiveStatus } from '@bayplan/api/objectives';
import type { Risks } from '@bayplan/api/risks';
import type { Upgrade } from '@bayplan/api/upgrades';
import { counted, formatAmount, formatLoad, formatPercent, shareOf } from '@bayplan/format';
import { table } from '../output/table';
import { heading, renderWarnings, wrapped } from '../output/terminal';
import { renderFirstScreen, renderObjectives } from './first-screen';
import { renderUpgrades } from './upgrades';

export interface Inventory {
  readonly nodes: readonly Node[];
  readonly workloads: readonly Workload[];
}

interface CheckReport extends Partial<Inventory> {
  readonly summary: Summary;
  readonly risks: Risks;
  readonly objectives: readonly ObjectiveStatus[];
  readonly upgrades: readonly Upgrade[];
  readonly findings: readonly Finding[];
}

const MAX_ROWS = 30;

const remainder = (total: number, noun: string, order: string) =>
  total > MAX_ROWS ? `\n… and ${counted(total - MAX_ROWS, `more ${noun}`)}, ${order}. -o json has all.` : '';

function renderSummary(summary: Summary, source: string): string {
  const { nodes, pods, pendingPods, finishedPods, allocatable, requested, used } = summary;
  const apart = [pendingPods && `${pendingPods} pending`, finishedPods && `${finishedPods} finished`].filter(Boolean);
  const line = (title: string, resource: string, key: 'cpuMillis' | 'memoryBytes') => {
    const share = (amount: number) => formatPercent(shareOf(amount, allocatable[key]));
    const use = used ? `${formatAmount(resource, used[key])} used (${share(used[key])})` : 'usage unknown';
    return `${title}${formatLoad(resource, requested[key], allocatable[key])} requested (${share(requested[key])}), ${use}`;
  };
  return [
    wrapped(
      `${counted(nodes, 'node')} and ${counted(pods, 'pod')}${apart.length > 0 ? ` (${apart.join(', ')})` : ''} in ${source}`,
    ),
    ...(nodes > 0 ? [line('CPU     ', 'cpu', 'cpuMillis'), line('Memory  ', 'memory', 'memoryBytes')] : []),
  ].join('\n');
}

function noteOn(node: Node): string | undefined {
  const notes = [!node.ready && 'NotReady', node.cordoned && 'cordoned', node.class !== 'regular' && node.class];
  return notes.filter(Boolean).join(',') || undefined;
}

const fullness = ({ requested, allocatable }: Node) =>
  Math.max(requested.cpuMillis / allocatable.cpuMillis, requested.memoryBytes / allocatable.memoryBytes) || 0;

function renderNodes(nodes: readonly Node[]): string | undefined {
  if (nodes.length === 0) return undefined;
  const rows = nodes.length > MAX_ROWS ? nodes.toSorted((a, b) => fullness(b) - fullness(a)).slice(0, MAX_ROWS) : nodes;
  const share = (title: string, of: 'requested' | 'used', key: 'cpuMillis' | 'memoryBytes') => ({
    title,
    right: true,
    cell: (node: Node) => formatPercent(shareOf(node[of]?.[key], node.allocatable[key])),
  });
  const body = table(rows, [
    { title: 'NODE', cell: (node) => node.name },
    { title: 'ZONE', cell: (node) => node.zone },
    { title: 'POOL', cell: (node) => node.pool },
    { title: 'KUBELET', cell: (node) => node.kubeletVersion },
    { title: 'PODS', right: true, cell: (node) => `${node.requested.pods}/${node.allocatable.pods}` },
    share('CPU REQ', 'requested', 'cpuMillis'),
    share('USED', 'used', 'cpuMillis'),
    share('MEM REQ', 'requested', 'memoryBytes'),
    share('USED', 'used', 'memoryBytes'),
    { title: 'NOTE', cell: noteOn },
  ]);
  return `${heading('Nodes')}\n${body}${remainder(nodes.length, 'node', 'less full')}`;
}

function renderWorkloads(workloads: readonly Workload[]): string | undefined {
  const lost = (workload: Workload) => workload.nodeSpread?.shareLost ?? 0;
  const replicated = workloads.filter((workload) => workload.nodeSpread && workload.replicas > 1);
  if (replicated.length === 0) return undefined;
  const body = table(replicated.sort((a, b) => lost(b) - lost(a)).slice(0, MAX_ROWS), [
    { title: 'WORKLOAD', cell: ({ namespace, name }) => `${namespace}/${name}` },
    { title: 'REPLICAS', right: true, cell: (workload) => workload.replicas },
    { title: 'NODES', right: true, cell: ({ byNode }) => Object.keys(byNode).length },
    { title: 'ZONES', right: true, cell: ({ byZone }) => Object.keys(byZone).length || undefined },
    { title: 'LOST WITH A NODE', right: true, cell: ({ nodeSpread }) => formatPercent(nodeSpread?.shareLost) },
    { title: 'WITH A ZONE', right: true, cell: ({ zoneSpread }) => formatPercent(zoneSpread?.shareLost) },
  ]);
  return `${heading('Replicated workloads')}\n${body}${remainder(replicated.length, 'workload', 'better spread')}`;
}

export const renderCheck = (report: CheckReport, source: string): (string | undefined)[] => [
  renderSummary(report.summary, source),
  renderWarnings(report.summary.warnings),
  ...renderUpgrades(report.upgrades),
  report.risks.narrowedTo && wrapped(`What follows is only about ${report.risks.narrowedTo.description}.`),
  renderObjectives(report.objectives),
  ...renderFirstScreen(report.risks, report.findings),
  renderNodes(report.nodes ?? []),
  renderWorkloads(report.workloads ?? []),
];
