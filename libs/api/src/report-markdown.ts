import { counted, formatBytes, formatCpu, formatMoney, markdownTable, markdownText } from '@bayplan/format';
import { COST_AMOUNTS } from './cost-table';
import type { Report } from './report';
import {
  andMore,
  describeNarrowing,
  describeRecord,
  describeWaste,
  NO_HISTORY,
  NO_OBJECTIVES,
  NO_OBJECTIVES_HERE,
  NO_USAGE,
  NO_ZONES,
  STATE_LABELS,
  titleOfReport,
  ZONE_LABELS,
} from './report-wording';

const minuteOf = (time: string) => `${time.slice(0, 16).replace('T', ' ')} UTC`;

function zones({ zones: all }: Report): string[] {
  const rows = all.map(({ name, nodes, verdict, message, loads }) => [
    name,
    String(nodes),
    ZONE_LABELS[verdict],
    [message, ...loads].join(' '),
  ]);
  return [all.length > 0 ? markdownTable(['Zone', 'Nodes', 'Can it be lost?', 'What would happen'], rows) : NO_ZONES];
}

function objectives({ objectives: all, narrowedTo }: Report): string[] {
  const rows = all.map((objective) => [
    objective.name,
    STATE_LABELS[objective.state],
    [objective.message, ...objective.loads, describeRecord(objective)].join(' ').trim(),
  ]);
  return [
    all.length > 0
      ? markdownTable(['Objective', 'State', 'Details'], rows)
      : narrowedTo
        ? NO_OBJECTIVES_HERE
        : NO_OBJECTIVES,
  ];
}

function risks({ risks: { items, total } }: Report): string[] {
  const lines = items.map(({ title, why }, i) => `${i + 1}. **${markdownText(title)}.** ${markdownText(why)}`);
  return [lines.join('\n') || 'No rule has anything to report.', andMore(items.length, total)];
}

function waste({ waste: found }: Report): string[] {
  if (!found) return [NO_USAGE];
  const rows = found.items.map(({ workload, requested, waste: unused }) => [
    `${workload.namespace}/${workload.name}`,
    `${formatCpu(unused.cpuMillis, 'down')} of ${formatCpu(requested.cpuMillis)}`,
    `${formatBytes(unused.memoryBytes, 'down')} of ${formatBytes(requested.memoryBytes)}`,
  ]);
  const table = rows.length > 0 ? markdownTable(['Workload', 'Unused CPU', 'Unused memory'], rows) : '';
  return [`${describeWaste(found)} ${found.basis}`, table];
}

function cost({ cost: found }: Report): string[] {
  if (!found) return [];
  const { summary, notes, namespaces, prices } = found;
  const rows = namespaces.map((row) => [
    row.name ?? '',
    ...COST_AMOUNTS.map(({ key }) => formatMoney(row[key], prices.currency)),
  ]);
  const titles = ['Namespaces that waste most', ...COST_AMOUNTS.map(({ label }) => label)];
  return [
    `## Cost in ${prices.currency} a month`,
    markdownText([summary, ...notes].join(' ')),
    rows.length > 0 ? markdownTable(titles, rows) : '',
  ];
}

function changes({ changes: found }: Report): string[] {
  if (!found) return ['## New and mended', NO_HISTORY];
  const list = (title: string, lead: string, { count, items }: typeof found.added) => [
    `### ${title}`,
    items.map(({ subject, summary }) => `- **${markdownText(subject)}.** ${lead}${markdownText(summary)}`).join('\n') ||
      'Nothing.',
    andMore(items.length, count),
  ];
  return [
    `## Since ${minuteOf(found.since)}`,
    ...list('New', '', found.added),
    ...list('Mended', 'No longer so: ', found.mended),
  ];
}

export const reportAsMarkdown = (report: Report, cluster: string): string =>
  [
    `# ${markdownText(titleOfReport(cluster, report.narrowedTo))}`,
    `${counted(report.nodes, 'node')} and ${counted(report.pods, 'pod')}, at ${minuteOf(report.at)}.`,
    report.narrowedTo && markdownText(describeNarrowing(report.narrowedTo)),
    ...report.warnings.map((warning) => `> ${markdownText(warning)}`),
    `**${markdownText(report.risks.verdict.message)}**`,
    '## Can each zone be lost?',
    ...zones(report),
    '## Objectives',
    ...objectives(report),
    '## Top risks',
    ...risks(report),
    '## Top waste',
    ...waste(report),
    ...cost(report),
    ...changes(report),
  ]
    .filter(Boolean)
    .join('\n\n');
