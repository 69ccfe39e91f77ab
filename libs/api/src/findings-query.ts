import { z } from 'zod';
import {
  atQuerySchema,
  countsQuerySchema,
  listCountsSchema,
  nameSchema,
  pageQuerySchema,
  pageSchema,
  switchSchema,
  tallySchema,
  workloadKeySchema,
} from './common';
import { findingSchema, ruleNameSchema, severitySchema } from './findings';
import { namespaceFilterSchema } from './namespace-filter';

export const FINDING_SORTS = ['severity', 'subject', 'rule'] as const;

export const findingsQuerySchema = z.strictObject({
  ...pageQuerySchema.shape,
  ...atQuerySchema.shape,
  ...namespaceFilterSchema.shape,
  rule: ruleNameSchema.optional(),
  severity: severitySchema.optional().describe('This severity and worse'),
  exactSeverity: severitySchema.optional().describe('This severity alone'),
  kind: nameSchema.optional().describe("The subject's: a workload's kind, Node or Pod"),
  workload: workloadKeySchema.optional(),
  node: nameSchema.optional().describe('Findings on this node, or whose evidence names it'),
  risk: nameSchema.optional().describe('The `id` of an item of `risks`, or a key of its `setApart`'),
  text: nameSchema.optional().describe("A part of the subject's name, the rule or the summary, in any case"),
  sort: z.enum(FINDING_SORTS).optional().describe('The default is severity. Among equals the worst come first.'),
  counts: countsQuerySchema,
  details: switchSchema.default('true').describe('With false, causes and fixes are left out, which is much quicker'),
});
export type FindingsQuery = z.infer<typeof findingsQuerySchema>;

const findingCountsSchema = listCountsSchema.extend({
  bySeverity: tallySchema.describe('It leaves `exactSeverity` aside'),
  byRule: tallySchema,
});
export type FindingCounts = z.infer<typeof findingCountsSchema>;

export const findingsPageSchema = pageSchema(findingSchema).extend({ counts: findingCountsSchema.optional() });
export type FindingsPage = z.infer<typeof findingsPageSchema>;
