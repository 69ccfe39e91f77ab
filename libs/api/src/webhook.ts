import { z } from 'zod';
import { timeSchema } from './common';
import { findingSchema } from './findings';
import { incidentSchema } from './incidents';
import { reportSchema } from './report';

const reasonSchema = z.enum(['new', 'worse', 'reminder', 'resolved']);

export const webhookBodySchema = z.object({
  type: z.enum(['alert.firing', 'alert.resolved']),
  timestamp: timeSchema,
  data: z.object({
    alerts: z.array(
      findingSchema.extend({
        cluster: z.string(),
        url: z.string().describe('A fresh check of the finding'),
        mapUrl: z.string(),
        ruleUrl: z.string(),
        alertId: z.string(),
        reason: reasonSchema,
        firedAt: timeSchema,
        incidentId: z.string().optional(),
      }),
    ),
    incidents: z
      .array(
        incidentSchema
          .pick({ id: true, title: true, scope: true, startedAt: true })
          .extend({ reason: reasonSchema, url: z.string() }),
      )
      .optional()
      .describe('Set where the message is about an incident. It has several only where many come at once.'),
    test: z.literal(true).optional().describe('Set by `bayplan alerts test`'),
  }),
});

export type WebhookBody = z.infer<typeof webhookBodySchema>;

export const digestBodySchema = z.object({
  type: z.literal('report.digest'),
  timestamp: timeSchema,
  data: z.object({
    cluster: z.string(),
    url: z.string().describe('The overview'),
    text: z.string().describe('The report as Markdown, or why there is none'),
    report: reportSchema.nullable().describe('Null where the cluster could not be read'),
  }),
});
export type DigestBody = z.infer<typeof digestBodySchema>;
