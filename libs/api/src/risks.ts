import { z } from 'zod';
import { atQuerySchema, countSchema, workloadRefSchema } from './common';
import { severitySchema } from './findings';
import { namespaceFilterSchema, narrowedToSchema } from './namespace-filter';
import { FIRST_SCREEN_ITEMS, MAX_RISKS } from './risk-limits';

const clusterVerdictSchema = z.object({
  message: z.string().describe('The state of the cluster, in a sentence'),
  severity: severitySchema
    .nullable()
    .describe('Null where nothing needs attention, and no single loss would keep a replicated workload down'),
  findingId: z.string().nullable().describe('Of the first finding that it speaks of'),
});

export const lostDomainSchema = z.object({ type: z.enum(['zone', 'node']), name: z.string() });

const riskItemSchema = z.object({
  id: z.string().describe('Give it to `findings` as `risk` for its findings.'),
  tier: z.enum(['down', 'one-failure', 'other', 'hygiene']),
  severity: severitySchema.describe('Of its worst finding, and at least a warning where a workload would stay down'),
  title: z.string(),
  why: z.string().describe('Why it ranks where it does'),
  domain: lostDomainSchema.nullable().describe('The node or zone that has failed, or that too much depends on'),
  subjects: z
    .array(
      z.object({ workload: workloadRefSchema.nullable(), node: z.string().nullable(), pod: z.string().nullable() }),
    )
    .describe('Up to 20 of those that the title speaks of, as a finding names them'),
  subjectCount: countSchema,
  findingId: z.string().nullable().describe('The one to read first. Null where only a simulation shows the risk.'),
  findingCount: countSchema,
});
export type RiskItem = z.infer<typeof riskItemSchema>;

export const risksQuerySchema = atQuerySchema.extend({
  ...namespaceFilterSchema.shape,
  limit: z.coerce.number().int().min(1).max(MAX_RISKS).default(FIRST_SCREEN_ITEMS),
});

export const risksSchema = z.object({
  narrowedTo: narrowedToSchema,
  verdict: clusterVerdictSchema,
  items: z.array(riskItemSchema).describe('In the order in which to take them. Findings with one cause are one item.'),
  total: countSchema.describe('How many items there are, beyond the limit too'),
  setApart: z
    .object({ managed: countSchema, placeholders: countSchema })
    .describe('Findings that are in no item. Give either key to `findings` as `risk`.'),
  severities: z.record(severitySchema, countSchema).describe('How many findings have each'),
});
export type Risks = z.infer<typeof risksSchema>;
