import { SEVERITIES } from '@bayplan/analysis/findings';
import type { LintAnswer, LintFinding } from '@bayplan/api/lint';
import { objectKey } from '@bayplan/cluster';
import { agree, counted, listed } from '@bayplan/format';
import { printable, styled, wrapped } from '../output/terminal';
import { renderCauseTable } from '../reports/cause';
import { renderFix } from '../reports/fix';

const COLOURS = { critical: 'red', warning: 'yellow', info: 'dim' } as const;
const MAX_CAUSE_ROWS = 5;

/** "Deployment shop/web" */
export function subjectOf({ workload, pod, location: { object } }: LintFinding): string {
  if (pod) return `Pod ${pod}`;
  const { kind, namespace, name } = workload ?? object;
  return `${kind} ${objectKey({ namespace: namespace ?? '', name })}`.trim();
}

function renderFinding(finding: LintFinding, isToldAlready: (text: string) => boolean): string {
  const { severity, rule, message, summary, causes, fixes, location } = finding;
  const { file, line, template, object, field } = location;
  const [fix] = fixes;
  const where = [`${object.kind} ${object.name}`, field].filter(Boolean).join(', ');
  const subject = subjectOf(finding);
  // Two findings on one workload may have the same cause.
  const isNewCause = !isToldAlready(`${subject} ${causes.map((cause) => cause.message).join()}`);
  const isNewFix = fix && !isToldAlready(`${subject} ${fix.title}`);
  return [
    `${styled('bold', `${file}:${line}`)}: ${styled(COLOURS[severity], severity)}: ${printable(subject)} ${styled('dim', `[${rule}]`)}`,
    wrapped(isNewCause ? message : summary, '  '),
    ...(isNewCause ? causes.map((cause) => renderCauseTable(cause, '    ', MAX_CAUSE_ROWS)) : []),
    styled('dim', `  At: ${where}${template ? `, from ${template}` : ''}`),
    isNewFix && renderFix(`Fix: ${fix.title}.`, fix),
    isNewFix && fix.yaml && printable(fix.yaml.trimEnd().replaceAll(/^/gm, '    ')),
  ]
    .filter(Boolean)
    .join('\n');
}

/** `against` describes the cluster, where there is one. */
function verdictOn({ findings, objects: { read, judged, changed } }: LintAnswer, against: string | undefined): string {
  const counts = SEVERITIES.flatMap((severity) => {
    const { length } = findings.filter((finding) => finding.severity === severity);
    if (length === 0) return [];
    return severity === 'warning' ? counted(length, 'warning') : `${length} ${severity}`;
  });
  const found = findings.length > 0 ? `${counted(findings.length, 'finding')} (${listed(counts)})` : 'No findings';
  const bear = `Placement depends on ${judged === 0 ? 'none' : judged} of them`;
  const how = against
    ? `against ${against}. ${bear}, of which ${changed === 0 ? 'none' : changed} ${agree(changed || 1, 'is', 'are')} new or changed.`
    : `alone. ${bear}. Name a cluster to check where the pods would go.`;
  return wrapped(`${found} in ${counted(read, 'object')}, judged ${how}`);
}

export function renderLint(answer: LintAnswer, against: string | undefined): string[] {
  const told = new Set<string>();
  const isToldAlready = (text: string) => told.size === told.add(text).size;
  return [
    ...answer.findings.map((finding) => renderFinding(finding, isToldAlready)),
    answer.notes.map((note) => wrapped(note, '  ', '- ')).join('\n'),
    verdictOn(answer, against),
  ];
}
