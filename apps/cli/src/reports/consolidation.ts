import { describeRoomOnNewNodes } from '@bayplan/api/headroom-wording';
import type { Consolidation, Headroom } from '@bayplan/api/capacity';
import { objectKey, workloadKey } from '@bayplan/cluster';
import { agree, counted, formatCount, formatCpuAndMemory, formatPercent, listed } from '@bayplan/format';
import { heading, printable, renderWarnings, wrapped } from '../output/terminal';
import { MAX_ROWS, remainder } from '../output/rows';

const MAX_BLOCKERS = 5;

const title = ({ node, fullness }: { node: string; fullness: number }) =>
  printable(`${node} (${formatPercent(fullness)} requested)`);

const section = (name: string, blocks: readonly string[]) =>
  blocks.length > 0
    ? `${heading(name)}\n${blocks.slice(0, MAX_ROWS).join('\n')}${remainder(blocks.length, 'node')}`
    : undefined;

export function renderConsolidation(plan: Consolidation): (string | undefined)[] {
  const { scope, command, emptied, interrupted, freed, lowerBound, keptAlive, notes } = plan;
  const groups = [scope?.pool && `pool ${scope.pool}`, scope?.zone && `zone ${scope.zone}`].filter(Boolean);
  const [nodes, where] = scope ? [scope.nodes, ` in ${groups.join(' and ')}`] : [plan.nodes, ''];
  const verdict =
    emptied.length > 0
      ? `${emptied.length} of ${counted(nodes, 'node')}${where} could be emptied, which frees ${formatCpuAndMemory(freed, 'down')}.`
      : `No node of ${nodes}${where} can be emptied.`;
  const whose = scope ? ` of the whole cluster's ${plan.nodes}` : '';
  const bound = lowerBound.resource
    ? ` By the sum of ${lowerBound.resource} alone, at least ${lowerBound.nodes}${whose} must stay.`
    : '';
  const drains = emptied.map((node) => {
    const moves = node.moves.map(({ pod, toNode }) => printable(`    ${pod} → ${toNode}`));
    return [title(node), printable(`  ${node.command}`), ...(moves.length > 0 ? moves : ['    nothing to move'])].join(
      '\n',
    );
  });
  const held = keptAlive.map((node) => {
    const lines = node.blockers.map(({ pod, message }) => wrapped(pod ? `${pod}: ${message}` : message, '    ', '  '));
    const more = lines.length > MAX_BLOCKERS ? [`  and ${lines.length - MAX_BLOCKERS} more`] : [];
    return [title(node), ...lines.slice(0, MAX_BLOCKERS), ...more].join('\n');
  });
  return [
    wrapped([verdict + bound, emptied.length > 0 && plan.money?.message].filter(Boolean).join(' ')),
    renderWarnings(plan.warnings),
    interrupted.length > 0
      ? wrapped(
          `It interrupts ${counted(interrupted.length, 'workload')}, which ${agree(interrupted.length, 'is', 'are')} down until new pods start: ${listed(interrupted.map(objectKey), MAX_ROWS)}.`,
        )
      : undefined,
    command ? `${heading('First cordon them all')}\n${printable(`  ${command}`)}` : undefined,
    section('Then drain in this order, each once the pods of the last are Ready', drains),
    section('Nearly empty, but kept alive', held),
    notes.map((note) => wrapped(note)).join('\n'),
  ];
}

export function renderHeadroom({
  workload,
  replicas,
  pendingPods,
  requested,
  fits,
  atLeast,
  byPreemption,
  onNewNodes,
  byZone,
  stoppedBy,
  warnings,
  notes,
}: Headroom): (string | undefined)[] {
  const has = `${counted(replicas, 'replica')}${pendingPods > 0 ? ` (${pendingPods} pending)` : ''}`;
  const room = fits === 0 ? 'no room for another' : `room for ${atLeast ? 'at least ' : ''}${formatCount(fits)} more`;
  const taken = `${byPreemption.atLeast ? 'at least ' : ''}${formatCount(byPreemption.fits)}`;
  const zones = Object.entries(byZone).map(([zone, count]) => `${count} in ${zone}`);
  const lines = [
    `${workloadKey(workload)} has ${has}, and ${room}${zones.length > 0 ? `: ${zones.join(', ')}` : ''}.`,
    `Each asks for ${formatCpuAndMemory(requested)}.`,
    ...(stoppedBy ? [`For the next: ${stoppedBy}`] : []),
    ...(byPreemption.fits > 0 ? [`By preempting pods of lower priority, ${taken} more would fit.`] : []),
    ...(onNewNodes ? [describeRoomOnNewNodes(onNewNodes)] : []),
  ];
  const paragraph = (part: readonly string[]) => part.map((line) => wrapped(line)).join('\n');
  return [paragraph(lines), renderWarnings(warnings), paragraph(notes)];
}
