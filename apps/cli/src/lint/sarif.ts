import { isAbsolute, join, relative, resolve, sep } from 'node:path';
import { pathToFileURL } from 'node:url';
import type { Log, PhysicalLocation, ReportingDescriptor, Result } from 'sarif';
import { ruleNamed } from '@bayplan/analysis/findings';
import { INVALID_MANIFEST, PREEMPTS_PODS } from '@bayplan/analysis/lint';
import { RULES } from '@bayplan/analysis/rules';
import type { LintAnswer, LintFinding } from '@bayplan/api/lint';
import { objectKey } from '@bayplan/cluster';
import { VERSION } from '../version';
import { STANDARD_INPUT } from './manifest-files';
import { CHART_FILE, placeInChart } from './templates';
import { subjectOf } from './text';

const LEVELS = { critical: 'error', warning: 'warning', info: 'note' } as const;
const ROOT = 'SRCROOT';

const OWN_RULES = new Map([
  [INVALID_MANIFEST, 'The API server would refuse the object'],
  [PREEMPTS_PODS, 'The workload finds room only by preempting other pods'],
]);

function describeRule(id: string): ReportingDescriptor {
  const headline = ruleNamed(RULES, id)?.headline[0];
  const text = OWN_RULES.get(id) ?? (headline ? `The workload ${headline}` : id);
  return {
    id,
    name: id.replaceAll(/(?:^|-)(\w)/g, (_, letter: string) => letter.toUpperCase()),
    shortDescription: { text },
    fullDescription: { text: `${text}.` },
    help: {
      text: `See docs/rules/${id}.md in Bayplan's manual. To opt out, annotate the object with bayplan.io/ignore: ${id}.`,
    },
    defaultConfiguration: { level: id === INVALID_MANIFEST ? 'error' : 'warning' },
    properties: { tags: ['kubernetes', 'reliability'] },
  };
}

/** Relative to the working directory, which a code host takes for the repository's root. */
function physical(file: string, startLine: number): PhysicalLocation {
  const path = relative('.', resolve(file));
  const isOutside = path.split(sep)[0] === '..' || isAbsolute(path);
  const artifactLocation = isOutside
    ? { uri: pathToFileURL(file).href }
    : { uri: path.split(sep).map(encodeURIComponent).join('/'), uriBaseId: ROOT };
  return { artifactLocation, region: { startLine } };
}

/** Rendered manifests are seldom in the repository, so their template is the better place where it can be found. */
function placeOf({ location }: LintFinding, chart: string | undefined): PhysicalLocation {
  const { file, line, template } = location;
  const inChart = file === STANDARD_INPUT || chart !== undefined ? placeInChart(location, chart) : undefined;
  if (inChart) return physical(inChart.file, inChart.line);
  if (file !== STANDARD_INPUT) return physical(file, line);
  if (chart !== undefined) return physical(join(chart, CHART_FILE), 1);
  return template ? physical(template, 1) : physical('stdin', line);
}

/** In SARIF, square brackets make a link and braces a placeholder. */
const escaped = (text: string) =>
  text.replaceAll(/[[\]](?=\()|[{}]/g, (mark) => ('{}'.includes(mark) ? mark + mark : `\\${mark}`));

function resultOf(finding: LintFinding, ruleIndex: number, chart: string | undefined): Result {
  const { id, rule, severity, message, location, fixes } = finding;
  const { object, field, template } = location;
  const [fix] = fixes;
  const sentences = [
    `${subjectOf(finding)}: ${message}`,
    fix && `Fix: ${fix.title}. ${fix.outcome}`,
    template && `Rendered from ${template}.`,
  ];
  const name = `${object.kind}/${objectKey({ namespace: object.namespace ?? '', name: object.name })}`;
  return {
    ruleId: rule,
    ruleIndex,
    level: LEVELS[severity],
    message: { text: escaped(sentences.filter(Boolean).join(' ')) },
    locations: [
      {
        physicalLocation: placeOf(finding, chart),
        logicalLocations: [
          { name: object.name, fullyQualifiedName: field ? `${name}/${field}` : name, kind: 'resource' },
        ],
      },
    ],
    // The ID names the rule and its subject, so it outlasts edits that move lines.
    partialFingerprints: { 'bayplanFindingId/v1': id },
    ...(fix?.yaml && { properties: { fix: fix.yaml } }),
  };
}

export function sarifOf({ findings, notes }: LintAnswer, chart?: string): Log {
  const rules = [...new Set(findings.map(({ rule }) => rule))].sort();
  const notifications = notes.map((text) => ({ level: 'note' as const, message: { text: escaped(text) } }));
  return {
    $schema: 'https://json.schemastore.org/sarif-2.1.0.json',
    version: '2.1.0',
    runs: [
      {
        tool: { driver: { name: 'Bayplan', version: VERSION, rules: rules.map(describeRule) } },
        originalUriBaseIds: { [ROOT]: { uri: pathToFileURL(`.${sep}`).href } },
        invocations: [{ executionSuccessful: true, toolExecutionNotifications: notifications }],
        results: findings.map((finding) => resultOf(finding, rules.indexOf(finding.rule), chart)),
      },
    ],
  };
}
