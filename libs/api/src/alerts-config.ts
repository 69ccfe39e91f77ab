import { z } from 'zod';
import { carriedLabelsSchema } from './alertmanager-labels';
import { digestConfigSchema } from './digest-config';
import { RULE_NAMES, severitySchema } from './findings';
import { headersSchema as headers, urlSchema } from './http-config';
import { durationBetween, durationSchema } from './units';

/** The one alert that comes from no finding. */
export const STALE_RULE = 'cluster-stale';

export const alertRuleSchema = z.enum([...RULE_NAMES, STALE_RULE]);

export const receiverTypeSchema = z.enum(['slack', 'webhook', 'alertmanager']);
export type ReceiverType = z.infer<typeof receiverTypeSchema>;

const someOf = <Item extends z.ZodType>(item: Item) =>
  z.array(item, { error: 'Expected a list' }).min(1, 'Expected at least one item; leave the key out to match all');

const routeSchema = z
  .strictObject({
    clusters: someOf(z.string()),
    namespaces: someOf(z.string()),
    rules: someOf(alertRuleSchema),
    labels: z.record(z.string(), z.string({ error: 'Expected text; put a number or a boolean in quotes' })),
  })
  .partial();
export type Route = z.infer<typeof routeSchema>;

const receiverFields = {
  name: z.string().regex(/^[a-z0-9][\w.-]{0,62}$/i, 'Expected up to 63 letters, digits, dots, dashes or underscores'),
  url: urlSchema,
  minSeverity: severitySchema.default('warning'),
  match: routeSchema.optional(),
  exclude: routeSchema.refine((route) => Object.keys(route).length > 0, 'Expected at least one key').optional(),
  proxyUrl: urlSchema.optional(),
};

const remindAfter = durationSchema.refine((ms) => ms >= 1000, 'Expected a duration of at least 1s').optional();

const digest = digestConfigSchema.optional();

const secret = z
  .string()
  .trim()
  .regex(
    /^whsec_(?=.)([a-z\d+/]{4})*([a-z\d+/]{2}==|[a-z\d+/]{3}=)?$/i,
    'Expected whsec_ and then base64, as from: echo "whsec_$(openssl rand -base64 32)"',
  );

const receiverSchema = z.discriminatedUnion(
  'type',
  [
    z.strictObject({ type: z.literal('slack'), ...receiverFields, remindAfter, digest }),
    z.strictObject({ type: z.literal('webhook'), ...receiverFields, remindAfter, digest, headers, secret }),
    z.strictObject({
      type: z.literal('alertmanager'),
      ...receiverFields,
      headers,
      labels: carriedLabelsSchema.optional(),
    }),
  ],
  { error: 'Expected a receiver whose type is slack, webhook or alertmanager' },
);
export type ReceiverConfig = z.output<typeof receiverSchema>;

/** The `alerts` part of the configuration. */
export const alertsConfigSchema = z.strictObject({
  for: durationBetween('0s', '24h').prefault('2m'),
  groupWait: durationBetween('0s', '1h').prefault('30s'),
  downFor: durationBetween('0s', '24h').prefault('30s'),
  rolloutHold: durationBetween('0s', '24h').prefault('10m'),
  receivers: z
    .array(receiverSchema)
    .superRefine((receivers, context) => {
      for (const [i, { name }] of receivers.entries()) {
        if (receivers.findIndex((other) => other.name === name) === i) continue;
        context.addIssue({ code: 'custom', path: [i, 'name'], message: 'An earlier receiver has this name' });
      }
    })
    .default([]),
});
export type AlertsConfig = z.output<typeof alertsConfigSchema>;
