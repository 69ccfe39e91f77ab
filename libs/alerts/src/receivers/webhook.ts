import { Webhook } from 'standardwebhooks';
import { reportAsMarkdown } from '@bayplan/api/report-markdown';
import type { DigestBody, WebhookBody } from '@bayplan/api/webhook';
import { formatTime } from '@bayplan/format';
import { headlineOf } from '../messages/headline';
import { splitIntoBodies, type ReceiverFormat } from './format';

const FAULTS_OF_THE_BODY = new Set([400, 413, 415, 422]);

/** As https://www.standardwebhooks.com specifies. */
export const webhook: ReceiverFormat = {
  spacingMs: 0,
  address: (url) => url,

  render: ({ type, grouping, cluster, time, alerts, incidents, links }) =>
    splitIntoBodies(
      alerts,
      ({ alertId, reason, finding, firedAt, incident }) => [
        {
          ...finding,
          cluster,
          url: links.freshCheck(finding),
          mapUrl: links.map(time, finding),
          ruleUrl: links.rule(finding),
          alertId,
          reason,
          firedAt: new Date(firedAt).toISOString(),
          incidentId: incident?.id,
        },
      ],
      (entries): WebhookBody => ({
        type: `alert.${type}`,
        timestamp: new Date(time).toISOString(),
        data: {
          alerts: entries,
          incidents: incidents?.map((news) => ({
            id: news.incident.id,
            reason: news.reason,
            title: headlineOf([news], cluster),
            scope: news.incident.scope,
            startedAt: formatTime(news.incident.startedAt),
            url: links.incident(news.incident),
          })),
          ...(grouping === 'test' && { test: true }),
        },
      }),
    ),

  renderDigest(digest): DigestBody {
    const { cluster, url, time, report } = digest;
    const text = digest.report ? reportAsMarkdown(digest.report, cluster) : digest.unavailable;
    return { type: 'report.digest', timestamp: formatTime(time), data: { cluster, url, text, report } };
  },

  headers: (receiver, { id, body }, now) => ({
    'webhook-id': id,
    'webhook-timestamp': String(Math.floor(now / 1000)),
    ...('secret' in receiver && { 'webhook-signature': new Webhook(receiver.secret).sign(id, new Date(now), body) }),
  }),

  // A wrong secret or address can be put right, and would fail the messages behind this one too.
  failureOf: (status) => (status === 410 ? 'gone' : FAULTS_OF_THE_BODY.has(status) ? 'refused' : 'retry'),
};
