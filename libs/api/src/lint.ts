import { z } from 'zod';
import { countSchema } from './common';
import { findingSchema } from './findings';

export const MAX_LINT_FILES = 5000;

export const lintRequestSchema = z.strictObject({
  files: z
    .array(
      z.strictObject({
        name: z.string().min(1).max(1000).describe('What findings and errors call it'),
        text: z.string().describe('Rendered manifests, as YAML or JSON'),
        wasFound: z.boolean().optional().describe('With true, it is passed over if it holds no Kubernetes object'),
      }),
    )
    .min(1)
    .max(MAX_LINT_FILES),
  namespace: z
    .string()
    .regex(/^[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?$/, 'Expected the name of a namespace')
    .optional()
    .describe('For the objects that name none. The default is default.'),
});
export type LintRequest = z.infer<typeof lintRequestSchema>;

const locationSchema = z
  .object({
    file: z.string(),
    line: z.int().describe('Of the field, or else of the object. The first is 1.'),
    template: z.string().nullable().describe("From Helm's # Source: comment"),
    object: z.object({ kind: z.string(), namespace: z.string().nullable(), name: z.string() }),
    field: z.string().nullable().describe('Such as spec.minAvailable'),
  })
  .describe('What to change. It need not be the workload that the finding is about.');

const lintFindingSchema = findingSchema.extend({ location: locationSchema });
export type LintFinding = z.infer<typeof lintFindingSchema>;

export const lintAnswerSchema = z.object({
  findings: z.array(lintFindingSchema).readonly().describe('Those that the manifests bring or worsen, worst first'),
  notes: z.array(z.string()).readonly().describe('What was assumed, left out or not checked'),
  objects: z.object({
    read: countSchema,
    judged: countSchema.describe('Those that placement depends on'),
    changed: countSchema.describe('Those of them that the cluster lacks, or has otherwise'),
  }),
});
export type LintAnswer = z.infer<typeof lintAnswerSchema>;
