import { z } from 'zod';
import { alertRuleSchema, receiverTypeSchema } from './alerts-config';
import {
  bucketsSchema,
  nameSchema,
  pageQuerySchema,
  pageSchema,
  timeSchema,
  workloadKeySchema,
  workloadRefSchema,
} from './common';
import { findingSchema, severitySchema } from './findings';
import { namespaceFilterSchema } from './namespace-filter';
import type { SilenceFields } from './patterns';
import { faultOfSilence } from './silence-faults';
import { durationBetween, periodUpTo } from './units';

const alertStateSchema = z.enum(['pending', 'firing', 'resolved']);

const holdSchema = z
  .enum(['rollout', 'short-of-replicas', 'nodes-ineligible', 'kind-unread'])
  .describe('A rollout keeps an alert as it is, for a bounded time. The others keep it from resolving.');
export type Hold = z.infer<typeof holdSchema>;

export const alertSchema = z.object({
  id: z.string().describe('A finding that comes back after it resolved is a new alert.'),
  state: alertStateSchema,
  severity: severitySchema.describe('As it is now. Of a resolved alert, the worst that it fired at.'),
  worstSeverity: severitySchema.describe('The worst that it has fired at.'),
  finding: findingSchema.describe('As it is now, or when it last held. Of a resolved alert, as it was at its worst.'),
  startedAt: timeSchema,
  firedAt: timeSchema.nullable(),
  clearedAt: timeSchema.nullable().describe('Since when the finding has been gone. The alert may still be open.'),
  resolvedAt: timeSchema.nullable(),
  hold: holdSchema.nullable(),
  incidentId: z.string().nullable().describe('The incident whose messages speak for it.'),
  silencedBy: z.array(z.string()).describe('The IDs of the silences that cover it now.'),
});
export type Alert = z.infer<typeof alertSchema>;

const deliverySchema = z.object({
  id: z.string().describe('Sent to webhooks as webhook-id.'),
  receiver: z.string(),
  type: z.enum(['firing', 'resolved']),
  state: z.enum(['queued', 'delivered', 'failed']),
  attempts: z.int(),
  createdAt: timeSchema,
  lastAttemptAt: timeSchema.nullable(),
  error: z.string().nullable(),
});
export type Delivery = z.infer<typeof deliverySchema>;

export const alertDetailSchema = alertSchema.extend({
  history: z
    .array(
      z.object({
        time: timeSchema,
        type: z.enum(['pending', 'held', 'fired', 'worsened', 'eased', 'resolved']),
        severity: severitySchema.nullable(),
        hold: holdSchema.nullable(),
      }),
    )
    .describe('Oldest first. Of a long one, the start and the end.'),
  deliveries: z.array(deliverySchema).describe('The latest 100, oldest first.'),
});
export type AlertDetail = z.infer<typeof alertDetailSchema>;

export const alertsQuerySchema = pageQuerySchema.extend({
  state: z
    .enum([...alertStateSchema.options, 'open'])
    .optional()
    .describe('Open is pending or firing.'),
  severity: severitySchema.optional().describe('This severity and worse'),
  finding: nameSchema.optional().describe("A finding's ID."),
  rule: alertRuleSchema.optional(),
  ...namespaceFilterSchema.shape,
  workload: workloadKeySchema.optional(),
  from: timeSchema.optional().describe('Only those that had not resolved by then.'),
  to: timeSchema.optional().describe('Only those that had started by then.'),
});
export type AlertsQuery = z.infer<typeof alertsQuerySchema>;

export const alertMarksQuerySchema = z.strictObject({
  from: timeSchema,
  to: timeSchema.optional().describe('The default is now.'),
  buckets: bucketsSchema.describe('Alerts in one bucket share a mark.'),
});
export type AlertMarksQuery = z.infer<typeof alertMarksQuerySchema>;

export const alertMarksSchema = z.object({
  items: z
    .array(
      z.object({
        time: timeSchema.describe('When the worst of them fired.'),
        count: z.int().describe('The alerts that fired in this bucket.'),
        severity: severitySchema.describe('This and what follows are of the worst of them.'),
        alertId: z.string(),
        findingId: z.string(),
        rule: z.string(),
        workload: workloadRefSchema.nullable(),
        summary: z.string(),
        resolvedAt: timeSchema.nullable(),
      }),
    )
    .describe('Oldest first.'),
});
export type AlertMarks = z.infer<typeof alertMarksSchema>;

const SILENCE_FIELDS = {
  namespace: nameSchema,
  workload: nameSchema.describe('NAMESPACE/KIND/NAME'),
  rule: z.union([alertRuleSchema, nameSchema]),
  finding: nameSchema.describe("A finding's ID."),
  pool: nameSchema.describe("It covers an alert if it matches all of the finding's `evidence.pools`."),
  below: severitySchema
    .exclude(['info'])
    .describe('No pattern: it covers only the alerts that are less severe than this.'),
};

const silenceMatchSchema = z
  .strictObject(SILENCE_FIELDS)
  .partial()
  .describe(
    'Each field has patterns, separated by commas, in which * stands for any text. All fields that are given must match, so an empty one silences the whole cluster.',
  );
export type SilenceMatch = z.infer<typeof silenceMatchSchema>;

function refuseWhatCannotMatch(match: SilenceFields, context: z.RefinementCtx): void {
  const fault = context.issues.length === 0 && faultOfSilence(match);
  if (fault) context.addIssue({ code: 'custom', path: [fault.field], message: fault.message });
}

const orList = (patterns: z.ZodType<string, string>) =>
  z
    .union([patterns, z.array(patterns).min(1)], { error: 'Expected a pattern, or a list of one or more' })
    .transform((given) => [given].flat().join())
    .pipe(nameSchema)
    .optional();

export const silencePreviewQuerySchema = pageQuerySchema
  .extend(silenceMatchSchema.shape)
  .superRefine(refuseWhatCannotMatch);
export type SilencePreviewQuery = z.infer<typeof silencePreviewQuerySchema>;

export const silencePreviewSchema = pageSchema(
  findingSchema.extend({ hasAlert: z.boolean().describe('Whether it has an open alert. These come first.') }),
).extend({
  findings: z.int().describe('How many match, on all pages.'),
  alerts: z.int().describe('How many of those have an open alert.'),
  namespaces: z
    .array(z.string())
    .nullable()
    .describe('Those that exist and match; null where `namespace` is not given.'),
  pools: z.array(z.string()).nullable().describe('Likewise, for `pool`.'),
});
export type SilencePreview = z.infer<typeof silencePreviewSchema>;

export const newSilenceSchema = z.strictObject({
  match: z
    .strictObject({
      namespace: orList(SILENCE_FIELDS.namespace),
      workload: orList(SILENCE_FIELDS.workload),
      rule: orList(SILENCE_FIELDS.rule),
      finding: orList(SILENCE_FIELDS.finding),
      pool: orList(SILENCE_FIELDS.pool),
      below: SILENCE_FIELDS.below.optional(),
    })
    .superRefine(refuseWhatCannotMatch)
    .describe('As a silence gives it, except that a field may also be a list.'),
  comment: z
    .string()
    .trim()
    .min(1, 'Say why, for whoever finds this silence')
    .max(1000)
    .regex(/^[\P{Cc}\n\t]*$/u, 'Expected no control characters'),
  duration: durationBetween('1s', '366d').describe('Such as 2h or 7d.'),
  startsAt: timeSchema.optional().describe('The default is now.'),
});
/** As it is posted. */
export type NewSilence = z.input<typeof newSilenceSchema>;
export type ParsedSilence = z.output<typeof newSilenceSchema>;

export const silenceSchema = z.object({
  id: z.string(),
  state: z.enum(['scheduled', 'active', 'expired']),
  match: silenceMatchSchema,
  fault: z
    .string()
    .nullable()
    .describe('Why it, or one of its patterns, can never match. A new one would be refused for that.'),
  comment: z.string(),
  createdBy: z.string().nullable().describe('Null where Bayplan asks for no sign-in.'),
  startsAt: timeSchema,
  endsAt: timeSchema,
});
export type Silence = z.infer<typeof silenceSchema>;

const receiverHealthSchema = z.object({
  name: z.string(),
  type: receiverTypeSchema,
  minSeverity: severitySchema,
  state: z
    .enum(['unused', 'healthy', 'failing'])
    .describe('Failing where the latest attempt failed, or a message that failed still waits.'),
  queued: z.int(),
  failed: z.int().describe('Messages that failed until they were out of date, as far back as history goes.'),
  lastDeliveredAt: timeSchema.nullable(),
  error: z.string().nullable().describe('Why it is failing.'),
  digest: z
    .object({
      dueAt: timeSchema.nullable().describe('In the past while it is late'),
      lastSentAt: timeSchema.nullable(),
      error: z.string().nullable().describe('Why the one that is due has not been taken'),
    })
    .optional()
    .describe('Only where it gets a digest of this cluster'),
});
export type ReceiverHealth = z.infer<typeof receiverHealthSchema>;

export const receiverListSchema = z.object({
  items: z.array(receiverHealthSchema).describe('Empty for files and the demo, which never notify.'),
});
export type ReceiverList = z.infer<typeof receiverListSchema>;

const riskSchema = z.enum(['single-replica', 'node', 'zone', 'domain', 'quorum', 'down']);
export type Risk = z.infer<typeof riskSchema>;

export const exposureQuerySchema = pageQuerySchema.extend({
  period: periodUpTo('3660d').prefault('7d'),
  at: timeSchema.optional().describe('The end of the period. The default is now.'),
  ...namespaceFilterSchema.shape,
  workload: workloadKeySchema.optional(),
  singleReplicas: z.enum(['include', 'exclude']).default('include').describe('Time spent wanting only one replica.'),
});
export type ExposureQuery = z.infer<typeof exposureQuerySchema>;

const workloadExposureSchema = z.object({
  workload: workloadRefSchema,
  exposedMinutes: z.number().describe('Observed time in which it was down, or one failure from that.'),
  minutesByRisk: z.record(riskSchema, z.number()).describe('These add up to exposedMinutes.'),
  risk: riskSchema.nullable().describe('As last seen in the period.'),
});
export type WorkloadExposure = z.infer<typeof workloadExposureSchema>;

export const exposureSchema = pageSchema(workloadExposureSchema).extend({
  from: timeSchema,
  to: timeSchema,
  observedMinutes: z.number(),
  unobservedMinutes: z.number().describe('Neither safe nor exposed.'),
});
export type Exposure = z.infer<typeof exposureSchema>;
