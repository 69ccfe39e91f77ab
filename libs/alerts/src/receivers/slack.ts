import type { Finding, Fix } from '@bayplan/api/findings';
import { formatCount, formatDuration, withFullStop } from '@bayplan/format';
import { subjectOf } from '../model/alert';
import { headlineOf } from '../messages/headline';
import { asOfNow, type Notification, type NotifiedAlert } from '../messages/notification';
import { SEVERITIES } from '../model/severity';
import type { ReceiverFormat } from './format';
import {
  plainContext,
  code,
  DIVIDER,
  escapeAndTruncate,
  footer,
  GLYPHS,
  header,
  line,
  link,
  localTime,
  plainSection,
  type Block,
} from './slack-blocks';
import { slackDigest } from './slack-digest';
import { aboutIncidents } from './slack-incident';

// Slack takes 50 blocks. A finding in full takes up to 7, and one in a digest 2.
const MAX_IN_FULL = 4;
const MAX_IN_DIGEST = 10;
const MAX_FALLBACK_CHARACTERS = 500;
const MAX_PLAIN_LINE_CHARACTERS = 250;

const HEADINGS = { critical: 'Critical', warning: 'Warning', info: 'Info', resolved: 'Resolved' } as const;

const statusOf = ({ reason, finding }: NotifiedAlert) => (reason === 'resolved' ? reason : finding.severity);

function nameOf({ workload, node, pod }: Finding): string | undefined {
  if (workload) return `${workload.kind} ${workload.namespace}/${workload.name}`;
  return node ? `Node ${node}` : pod ? `Pod ${pod}` : undefined;
}

function tagOf({ reason, finding, firedAt, resolvedAt, previousSeverity }: NotifiedAlert, now: number): string {
  const news = {
    new: finding.severity,
    worse: `now ${finding.severity}, was ${previousSeverity}`,
    reminder: `${finding.severity}, still open after ${formatDuration(now - firedAt)}`,
    resolved: `resolved after ${formatDuration((resolvedAt ?? now) - firedAt)}`,
  }[reason];
  return `${finding.rule} · ${news}`;
}

function resolutionOf({ finding, remainder }: NotifiedAlert): string {
  if (remainder) return `It has eased to ${remainder.severity}: ${remainder.summary}`;
  return finding.workload || finding.node || finding.pod
    ? `No longer so: ${finding.summary}`
    : 'Bayplan is watching the cluster again.';
}

function fixBlocks({ title, outcome, costs, warnings, command }: Fix): Block[] {
  const notes = [...costs.map((cost) => `Cost: ${cost}`), ...warnings.map((warning) => `Note: ${warning}`)];
  const blocks = [plainSection([`Fix: ${withFullStop(title)} ${outcome}`, ...notes].join('\n'))];
  if (!command) return blocks;
  return [...blocks, code(command) ?? plainContext('The command does not fit here. "Check again" has it.')];
}

function inFull(alert: NotifiedAlert, { time, links }: Notification): Block[] {
  const { finding } = alert;
  const tag = plainContext(tagOf(alert, time));
  const pages = [link(links.map(time, finding), 'Map at that moment'), link(links.rule(finding), 'About this rule')];
  if (alert.reason === 'resolved') return [tag, plainSection(resolutionOf(alert)), footer(pages)];
  if (alert.cleared) {
    return [
      tag,
      plainSection(asOfNow(alert, finding.summary)),
      footer([link(links.freshCheck(finding), 'Check again'), ...pages]),
    ];
  }
  const causes = finding.causes.map(({ certain, message }) => `${certain ? 'Cause' : 'Possible cause'}: ${message}`);
  const [fix] = finding.fixes;
  const checked = fix ? [`Fix checked ${localTime(Date.parse(fix.checkedAt))}`] : [];
  return [
    tag,
    plainSection(finding.summary),
    ...(causes.length > 0 ? [plainSection(causes.join('\n'))] : []),
    ...(fix ? fixBlocks(fix) : []),
    footer([...checked, link(links.freshCheck(finding), 'Check again'), ...pages]),
  ];
}

function inBrief(alert: NotifiedAlert, { cluster, time, links }: Notification): Block[] {
  const { finding } = alert;
  const [fix] = finding.fixes;
  const text =
    alert.reason === 'resolved'
      ? resolutionOf(alert)
      : `${asOfNow(alert, finding.message)}${fix && !alert.cleared ? ` Fix: ${withFullStop(fix.title)}` : ''}`;
  const name = link(links.freshCheck(finding), nameOf(finding) ?? cluster);
  return [line(`${GLYPHS[statusOf(alert)]} ${name}`), plainContext(`${tagOf(alert, time)}\n${text}`)];
}

function tally(values: readonly string[], order: readonly string[] = [...new Set(values)]): string {
  return order
    .map((value) => [values.filter((other) => other === value).length, value] as const)
    .flatMap(([count, value]) => (count > 0 ? `${formatCount(count)} ${value}` : []))
    .join(', ');
}

function rest({ alerts, links }: Notification, shown: number): string[] {
  const count = alerts.length - shown;
  return count > 0 ? [link(links.findings, `${formatCount(count)} more`)] : [];
}

function aboutOneSubject(notification: Notification, worst: NotifiedAlert) {
  const { cluster, alerts, grouping } = notification;
  const status = statusOf(worst);
  const name = nameOf(worst.finding);
  const heading = grouping === 'test' ? 'Test' : HEADINGS[status];
  const title = `${GLYPHS[status]} ${heading}: ${name ? `${name} in ${cluster}` : `no data from ${cluster}`}`;
  const parts = alerts
    .slice(0, MAX_IN_FULL)
    .flatMap((alert, i) => [...(i > 0 ? [DIVIDER] : []), ...inFull(alert, notification)]);
  const more = rest(notification, MAX_IN_FULL);
  return {
    text: `${title}. ${status === 'resolved' ? resolutionOf(worst) : asOfNow(worst, worst.finding.summary)}`,
    blocks: [header(title), ...parts, ...(more.length > 0 ? [footer(more)] : [])],
  };
}

function digest(notification: Notification, worst: NotifiedAlert) {
  const { type, grouping, cluster, time, alerts, links } = notification;
  const title = `${GLYPHS[statusOf(worst)]} ${formatCount(alerts.length)} alerts ${type} in ${cluster}`;
  const severities = tally(
    alerts.map(({ finding }) => finding.severity),
    SEVERITIES,
  );
  const opening = grouping === 'first-sync' ? 'Found when Bayplan started: ' : '';
  const overview = `${opening}${severities}. By rule: ${tally(alerts.map(({ finding }) => finding.rule))}.`;
  const pages = [link(links.findings, 'Causes and fixes, checked afresh'), link(links.map(time), 'Map at that moment')];
  return {
    text: `${title}: ${severities}.`,
    blocks: [
      header(title),
      plainSection(overview),
      ...alerts.slice(0, MAX_IN_DIGEST).flatMap((alert) => inBrief(alert, notification)),
      footer([...rest(notification, MAX_IN_DIGEST), ...pages]),
    ],
  };
}

/** Without blocks or findings' texts, which are what Slack can find fault with. */
function plainText({ type, cluster, time, alerts, incidents, links }: Notification): string {
  const lines = alerts
    .slice(0, MAX_IN_DIGEST)
    .map((alert) =>
      escapeAndTruncate(`${nameOf(alert.finding) ?? cluster}: ${tagOf(alert, time)}`, MAX_PLAIN_LINE_CHARACTERS),
    );
  const more = alerts.length > lines.length ? [`${formatCount(alerts.length - lines.length)} more`] : [];
  const ends = incidents
    ? [headlineOf(incidents, cluster), links.incidents]
    : [`Alerts ${type} in ${cluster}`, links.findings];
  const [title, url] = ends.map((text) => escapeAndTruncate(text, MAX_FALLBACK_CHARACTERS));
  return [title, ...lines, ...more, url].join('\n');
}

export const slack: ReceiverFormat = {
  spacingMs: 1000,
  address: (url) => url,
  headers: () => ({}),
  // Any other status is about the hook, or comes from a proxy.
  failureOf: (status) => (status === 400 || status === 413 ? 'refused' : 'retry'),
  // Slack says "ok", and services that take its format say other things, but only a proxy or a portal gives a page.
  isImpostor: (answer) => answer.startsWith('<'),

  renderDigest: slackDigest,

  render(notification) {
    const { alerts } = notification;
    const [worst] = alerts;
    if (!worst) return [];
    const alertIds = alerts.map(({ alertId }) => alertId);
    const options = { mrkdwn: false, unfurl_links: false };
    if (notification.isPlain)
      return [{ body: JSON.stringify({ text: plainText(notification), ...options }), alertIds }];
    const isOneSubject = alerts.every(({ finding }) => subjectOf(finding) === subjectOf(worst.finding));
    const { text, blocks } = notification.incidents
      ? aboutIncidents(notification, notification.incidents)
      : (isOneSubject ? aboutOneSubject : digest)(notification, worst);
    return [
      {
        body: JSON.stringify({ text: escapeAndTruncate(text, MAX_FALLBACK_CHARACTERS), ...options, blocks }),
        alertIds,
      },
    ];
  },
};
