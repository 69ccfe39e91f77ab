import { z } from 'zod';
import { timeSchema } from './common';
import { findingSchema } from './findings';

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
        reason: z.enum(['new', 'worse', 'reminder', 'resolved']),
        firedAt: timeSchema,
      }),
    ),
    test: z.literal(true).optional().describe('Set by `bayplan alerts test`'),
  }),
});

export type WebhookBody = z.infer<typeof webhookBodySchema>;
