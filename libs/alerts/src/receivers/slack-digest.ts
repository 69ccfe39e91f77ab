import type { Report } from '@bayplan/api/report';
import {
  andMore,
  describeRecord,
  describeWaste,
  STATE_LABELS,
  titleOfReport,
  ZONE_LABELS,
} from '@bayplan/api/report-wording';
import type { Digest } from '../messages/digest';
import {
  escapeAndTruncate,
  footer,
  GLYPHS,
  header,
  line,
  link,
  localTime,
  plainContext,
  plainSection,
  type Block,
} from './slack-blocks';

// Slack takes 50 blocks. These are at most 20, and each is cut to fit.
const MAX_LINES = 5;
const MAX_LINE_CHARACTERS = 400;
const MAX_PART_CHARACTERS = 2900;
const MAX_FALLBACK_CHARACTERS = 500;

const shortened = (text: string) =>
  text.length > MAX_LINE_CHARACTERS ? `${text.slice(0, MAX_LINE_CHARACTERS).replace(/[\uD800-\uDBFF]$/, '')}…` : text;

function part(title: string, lines: readonly string[], count = lines.length): Block[] {
  const shown = lines.slice(0, MAX_LINES).map(shortened);
  const text = [...shown, andMore(shown.length, count)].join('\n');
  return shown.length > 0 ? [line(`*${title}*`), plainSection(text, MAX_PART_CHARACTERS)] : [];
}

const STATE_ORDER = ['missed', 'unknown', 'held'];

function partsOf({ risks, changes, zones, objectives, waste, cost }: Report): Block[] {
  const changed = (title: string, some: NonNullable<Report['changes']>['added'] | undefined, lead = '') =>
    part(title, some?.items.map(({ subject, summary }) => `• ${subject}. ${lead}${summary}`) ?? [], some?.count);
  const since = changes ? ` since ${localTime(Date.parse(changes.since))}` : '';
  const mostWasteful = waste?.items.map(({ workload }) => `${workload.namespace}/${workload.name}`).join(', ');
  return [
    ...part(
      'Top risks',
      risks.items.map(({ severity, title, why }) => `${GLYPHS[severity]} ${title}. ${why}`),
      risks.total,
    ),
    ...changed(`New${since}`, changes?.added),
    ...changed(`Mended${since}`, changes?.mended, 'No longer so: '),
    ...part(
      'Can each zone be lost?',
      zones.map(({ name, verdict, message }) => `• ${name}: ${ZONE_LABELS[verdict]}. ${message}`),
    ),
    ...part(
      'Objectives',
      objectives
        .toSorted((a, b) => STATE_ORDER.indexOf(a.state) - STATE_ORDER.indexOf(b.state))
        .map((one) => `• ${one.name}: ${STATE_LABELS[one.state]}. ${one.message} ${describeRecord(one)}`.trim()),
    ),
    ...part(
      'Waste',
      waste ? [`${describeWaste(waste)}${mostWasteful && ` Most of all: ${mostWasteful}.`}`, waste.basis] : [],
    ),
    ...part('Cost', cost ? [cost.summary] : []),
  ];
}

export function slackDigest(digest: Digest): object {
  const { cluster, time, url, report } = digest;
  const title = titleOfReport(cluster, report?.narrowedTo);
  const warnings = report?.warnings ?? [];
  // It is not known to be well while part of the cluster is unread.
  const fine = warnings.length > 0 ? 'info' : 'resolved';
  const lead = digest.report
    ? `${GLYPHS[digest.report.risks.verdict.severity ?? fine]} ${digest.report.risks.verdict.message}`
    : `${GLYPHS.warning} ${digest.unavailable}`;
  return {
    text: escapeAndTruncate(`${title}. ${lead}`, MAX_FALLBACK_CHARACTERS),
    mrkdwn: false,
    unfurl_links: false,
    blocks: [
      header(title),
      plainSection(lead),
      ...(warnings.length > 0 ? [plainContext(warnings.join(' '), MAX_PART_CHARACTERS)] : []),
      ...(report ? partsOf(report) : []),
      footer([`As of ${localTime(time)}`, link(url, 'Open the overview')]),
    ],
  };
}
