import { z } from 'zod';
import { atQuerySchema, nameSchema, timeSchema, workloadRefSchema } from './common';
import { findingSchema, fixSchema, severitySchema } from './findings';
import { moneySchema } from './money';
import { namespaceFilterSchema } from './namespace-filter';
import { MAX_CHOSEN_FINDINGS, STEP_KINDS } from './plan-limits';

export const planQuerySchema = z.strictObject({
  ...atQuerySchema.shape,
  ...namespaceFilterSchema.shape,
  objective: nameSchema.optional().describe('Only the workloads that miss this objective'),
  findings: z
    .string()
    .transform((list) => list.split(','))
    .pipe(
      z
        .array(z.string().min(1, 'Expected an ID'))
        .max(MAX_CHOSEN_FINDINGS, `Expected at most ${MAX_CHOSEN_FINDINGS} IDs`),
    )
    .optional()
    .describe('Only these findings: their IDs, separated by commas'),
  severity: severitySchema.optional().describe('The least severity that gets steps. The default is warning.'),
  only: z.enum(STEP_KINDS).optional().describe('Take steps of this kind alone'),
});

const ids = z.array(z.string()).readonly();

const stepSchema = fixSchema.extend({
  workload: workloadRefSchema,
  findings: ids.describe('The IDs of the findings that it clears, or makes smaller.'),
});
export type PlanStep = z.infer<typeof stepSchema>;

const plannedFindingSchema = findingSchema
  .pick({ id: true, rule: true, severity: true, namespace: true, workload: true, node: true, pod: true, summary: true })
  .extend({
    result: z.enum(['cleared', 'remains', 'new']),
    severityAfter: severitySchema.nullable().describe('Null where it is cleared.'),
    why: z.string().nullable().describe('Why no step clears it.'),
    mend: fixSchema.nullable().describe('What a person can do about it after the plan.'),
  });
export type PlannedFinding = z.infer<typeof plannedFindingSchema>;

export const planSchema = z.object({
  checkedAt: timeSchema.describe('The instant of the cluster that the plan starts from.'),
  summary: z.string(),
  money: moneySchema,
  steps: z.array(stepSchema).readonly().describe('In order. Run each once the pods of the last have settled.'),
  clears: ids.describe('The IDs of the findings that are gone after the last step.'),
  remains: ids.describe('The IDs of all the other findings that were asked about, whatever their severity.'),
  findings: z
    .array(plannedFindingSchema)
    .readonly()
    .describe('Those that the plan clears or brings, and up to 200 for which it looked for steps in vain.'),
  warnings: ids.describe('What puts the plan as a whole in doubt.'),
  script: z
    .string()
    .describe('A POSIX shell script that runs the steps, and stops where the cluster is not as expected.'),
  patches: z.string().describe('A YAML document for each object that the steps patch.'),
});
export type Plan = z.infer<typeof planSchema>;
