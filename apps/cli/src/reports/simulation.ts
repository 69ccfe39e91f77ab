import type { FailureMatrix, Simulation } from '@bayplan/api/simulation';
import {
  apartFromOthers,
  countOthers,
  groupNodesAdded,
  tallyOf,
  troublesOf,
  waitsForNodes,
} from '@bayplan/api/simulation-digest';
import { objectKey } from '@bayplan/cluster';
import { counted, formatPercent, listed, shareOf, shortenerOf } from '@bayplan/format';
import { table } from '../output/table';
import { heading, styled, wrapped } from '../output/terminal';
import { renderReplacement } from './upgrades';

const MAX_ROWS = 25;
const MAX_REASONS = 10;
const MAX_TITLES = 5;
const COLOURS = {
  outage: 'red',
  unknown: 'yellow',
  blocked: 'yellow',
  degraded: 'yellow',
  interrupted: 'yellow',
  unharmed: undefined,
} as const;

const more = (left: number, noun: string) =>
  left > 0 ? `\n${styled('dim', `and ${counted(left, `more ${noun}`)}; -o json has all`)}` : '';

const andOthers = ({ length }: readonly unknown[], noun: string) =>
  length > 0 ? `\n${styled('dim', `and ${countOthers(length, noun)}`)}` : '';

const renderNotes = (notes: readonly string[]) =>
  notes.map((note) => styled('dim', wrapped(note, '  ', '- '))).join('\n');

function renderWorkloads({ workloads }: Simulation): string | undefined {
  const [rows, others] = apartFromOthers(
    workloads.filter(({ kind, stranded, preempted }) => kind !== 'DaemonSet' || stranded + preempted > 0),
  );
  if (rows.length === 0) return undefined;
  const shown = table(rows.slice(0, MAX_ROWS), [
    { title: 'WORKLOAD', cell: objectKey },
    { title: 'NOW', cell: (row) => row.replicasBefore, right: true },
    { title: 'AT WORST', cell: (row) => row.replicasAtWorst, right: true },
    { title: 'AFTER', cell: (row) => row.replicasAfter, right: true },
    { title: 'DISPLACED', cell: (row) => row.displaced || null, right: true },
    { title: 'PREEMPTED', cell: (row) => row.preempted || null, right: true },
    { title: 'STRANDED', cell: (row) => row.stranded || null, right: true },
    { title: 'WAITING', cell: (row) => row.waiting || null, right: true },
    { title: 'BLOCKED', cell: (row) => row.blocked || null, right: true },
    { title: 'UNKNOWN', cell: (row) => row.unknown || null, right: true },
    { title: '', cell: (row) => (row.down ? 'down' : row.rolloutHangs ? 'hangs' : row.jobFails ? 'fails' : null) },
  ]);
  return shown + more(rows.length - MAX_ROWS, 'workload') + andOthers(others, 'workload');
}

function renderTally(simulation: Simulation): string | undefined {
  const rows = tallyOf(simulation);
  if (rows.length < 2) return undefined;
  return table(rows, [
    { title: 'WHAT HAPPENS', cell: ({ label }) => label },
    { title: 'COUNT', cell: ({ count }) => count, right: true },
  ]);
}

function renderTroubles({ pods }: Simulation): string | undefined {
  const reasons = troublesOf(pods);
  const lines = reasons.slice(0, MAX_REASONS).map(({ reason, titles: all }) => {
    const titles = all.slice(0, MAX_TITLES).map(heading).join('\n') + more(all.length - MAX_TITLES, 'workload');
    return reason ? `${titles}\n${wrapped(reason, '  ')}` : titles;
  });
  return lines.join('\n') + more(reasons.length - MAX_REASONS, 'reason');
}

function renderNodesAdded({ nodesAdded }: Simulation): string | undefined {
  const rows = groupNodesAdded(nodesAdded);
  if (rows.length === 0) return undefined;
  const shown = table(rows.slice(0, MAX_ROWS), [
    { title: 'NEW NODES', cell: ({ count }) => count, right: true },
    { title: 'POOL', cell: ({ pool }) => pool },
    { title: 'SHAPE', cell: ({ instanceType }) => instanceType },
    { title: 'CAPACITY', cell: ({ capacityType }) => capacityType },
    { title: 'ZONE', cell: ({ zone }) => zone },
  ]);
  return shown + more(rows.length - MAX_ROWS, 'row');
}

function renderMoves({ pods, nodes }: Simulation): string | undefined {
  const [placed, others] = apartFromOthers(
    pods.filter(({ outcome, workload }) => outcome === 'placed' && workload?.kind !== 'DaemonSet'),
  );
  if (placed.length === 0) return undefined;
  const short = shortenerOf(nodes.map(({ name }) => name));
  const shown = table(placed.slice(0, MAX_ROWS), [
    { title: 'POD', cell: objectKey },
    { title: 'FROM', cell: ({ fromNode }) => fromNode && short(fromNode) },
    { title: 'LANDS ON', cell: ({ toNode }) => toNode && short(toNode) },
  ]);
  return shown + more(placed.length - MAX_ROWS, 'pod') + andOthers(others, 'pod');
}

const renderTotals = ({ before, after }: Simulation) =>
  table(
    [
      { name: 'Now', ...before },
      { name: 'After', ...after },
    ],
    [
      { title: '', cell: ({ name }) => name },
      { title: 'USABLE NODES', cell: ({ nodes }) => nodes, right: true },
      { title: 'RUNNING', cell: ({ runningPods }) => runningPods, right: true },
      { title: 'PENDING', cell: ({ pendingPods }) => pendingPods, right: true },
      {
        title: 'CPU REQUESTED',
        cell: (row) => formatPercent(shareOf(row.requested.cpuMillis, row.allocatable.cpuMillis)),
        right: true,
      },
      {
        title: 'MEMORY REQUESTED',
        cell: (row) => formatPercent(shareOf(row.requested.memoryBytes, row.allocatable.memoryBytes)),
        right: true,
      },
    ],
  );

export const renderSimulation = (simulation: Simulation): (string | undefined)[] => [
  `${styled(COLOURS[simulation.verdict], simulation.verdict.toUpperCase())}${waitsForNodes(simulation.verdict, simulation.nodesAdded.length) ? ', once nodes have come' : ''}\n${wrapped(simulation.summary)}`,
  ...renderReplacement(simulation),
  renderTally(simulation),
  renderWorkloads(simulation),
  renderTroubles(simulation),
  renderNodesAdded(simulation),
  renderMoves(simulation),
  renderTotals(simulation),
  simulation.money && wrapped(simulation.money.message),
  renderNotes(simulation.notes),
];

/** A command takes the whole name, so the reader has to be able to put it together. */
function noteOnDomains(nodes: readonly string[], short: (name: string) => string): string[] {
  const domains = new Set(nodes.map((name) => name.slice(short(name).length)).filter(Boolean));
  return domains.size > 0
    ? [`The nodes' names are shown without ${listed([...domains])}, which --lose-node needs.`]
    : [];
}

export function renderFailureMatrix({ items, notes }: FailureMatrix): (string | undefined)[] {
  const rows = items.filter(({ type, verdict, newNodes }) => type === 'zone' || verdict !== 'unharmed' || newNodes > 0);
  const tally = (['zone', 'node'] as const).flatMap((type) => {
    const all = items.filter((item) => item.type === type);
    return all.length > 0
      ? `${all.filter(({ verdict }) => verdict === 'unharmed').length} of ${counted(all.length, type)}`
      : [];
  });
  const nodes = items.flatMap(({ type, name }) => (type === 'node' ? name : []));
  const short = shortenerOf(nodes);
  const shown = table(rows.slice(0, MAX_ROWS), [
    { title: 'LOSE', cell: ({ type, name }) => `${type} ${type === 'node' ? short(name) : name}` },
    { title: 'VERDICT', cell: ({ verdict }) => verdict },
    { title: 'AT WORST', cell: ({ verdict, worstCase }) => (worstCase === verdict ? null : worstCase) },
    { title: 'AT BEST', cell: ({ verdict, orders }) => (orders.bestVerdict === verdict ? null : orders.bestVerdict) },
    { title: 'DOWN', cell: ({ workloadsDown }) => workloadsDown, right: true },
    { title: 'STRANDED', cell: ({ stranded }) => stranded, right: true },
    { title: 'WAITING', cell: ({ waiting }) => waiting, right: true },
    { title: 'NEW NODES', cell: ({ newNodes }) => newNodes || null, right: true },
    { title: 'WORST HIT', cell: ({ workloads: [worst] }) => worst && objectKey(worst) },
  ]);
  const unknown = items.filter(({ verdict }) => verdict === 'unknown').length;
  const doubt = unknown > 0 ? ` ${counted(unknown, 'loss', 'losses')} could not be checked in full.` : '';
  return [
    heading(tally.length > 0 ? `${listed(tally)} can be lost without harm.${doubt}` : 'No zone or node was simulated.'),
    rows.length > 0 ? shown + more(rows.length - MAX_ROWS, 'failure') : undefined,
    renderNotes([...notes, ...noteOnDomains(nodes, short)]),
  ];
}
