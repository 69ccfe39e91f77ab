import { z } from 'zod';
import { atQuerySchema, countSchema, resourcesSchema, timeSchema, workloadRefSchema } from './common';
import { severitySchema } from './findings';
import { costItemSchema, costOverviewSchema } from './money';
import { namespaceFilterSchema, narrowedToSchema } from './namespace-filter';
import { objectiveSchema } from './objectives';
import { risksSchema } from './risks';

export const reportQuerySchema = atQuerySchema.extend(namespaceFilterSchema.shape);

const zoneSchema = z.object({
  name: z.string(),
  nodes: countSchema.describe('Those that are Ready'),
  verdict: z.enum(['outage', 'unknown', 'interrupted', 'degraded', 'unharmed']),
  message: z.string(),
  loads: z.array(z.string()).describe('Where survivors would pass their limits, or an HPA would add replicas'),
});

const wasteSchema = z.object({
  basis: z.string().describe('What the figures rest on, in a sentence'),
  total: resourcesSchema.describe('Requested and not needed'),
  share: z.number().describe('Of the cluster: the greater of CPU and memory'),
  items: z.array(z.object({ workload: workloadRefSchema, requested: resourcesSchema, waste: resourcesSchema })),
});

const changesOf = (what: string) =>
  z
    .object({
      count: countSchema,
      items: z.array(
        z.object({ findingId: z.string(), severity: severitySchema, subject: z.string(), summary: z.string() }),
      ),
    })
    .describe(`${what} The first ten are listed.`);

export const reportSchema = z.object({
  at: timeSchema,
  narrowedTo: narrowedToSchema,
  nodes: countSchema,
  pods: countSchema,
  warnings: z.array(z.string()).describe('Why the rest may be wrong, such as a partial dump'),
  zones: z.array(zoneSchema).describe('What the loss of each would do'),
  objectives: z.array(objectiveSchema),
  risks: risksSchema,
  waste: wasteSchema.nullable().describe('Null where no usage is known'),
  cost: costOverviewSchema
    .extend({ namespaces: z.array(costItemSchema).describe('The five that waste most') })
    .optional()
    .describe('Only where there are prices'),
  changes: z
    .object({
      since: timeSchema.describe('A week earlier, or the start of the history'),
      added: changesOf('Risks of a workload that it did not have then.'),
      mended: changesOf('Risks that it had then, and of which it is now rid while it still runs.'),
    })
    .nullable()
    .describe('Null where there is no history'),
});
export type Report = z.infer<typeof reportSchema>;
