import { z } from 'zod';
import { countSchema, nameSchema } from './common';
import { patternsIn } from './patterns';

/** It fits some hundreds of names, and stays well within what proxies allow of an address. */
const MAX_LIST_LENGTH = 6000;
/** Each is tried on every item. */
const MAX_WILDCARDS = 50;

/** The parameters by which every question that lists or counts is narrowed to a team. */
export const namespaceFilterSchema = z.strictObject({
  namespace: z
    .string()
    .max(MAX_LIST_LENGTH)
    .refine((list) => !/\p{Cc}/u.test(list), 'Expected no control characters')
    .refine((list) => patternsIn(list).every((one) => one !== '' && one !== '!'), 'Expected a name')
    .refine((list) => list.split('*').length - 1 <= MAX_WILDCARDS, `Expected at most ${MAX_WILDCARDS} of *`)
    .optional()
    .describe('Names, separated by commas. In a name, * stands for any text. A ! before one leaves it out.'),
  namespaceSelector: nameSchema
    .refine((selector) => selector.trim() !== '', 'Expected a label selector such as team=payments')
    .optional()
    .describe("As `kubectl get namespaces -l` takes it. The labels are those of the read's instant."),
});
export type NamespaceFilter = z.infer<typeof namespaceFilterSchema>;

export const narrowedToSchema = z
  .object({
    description: z.string().describe('As in `payments and ledger`, or `the namespaces with team=payments`'),
    namespaces: z.array(z.string()).describe('Those of them that the cluster has'),
  })
  .optional()
  .describe('Only where the answer is about some of the namespaces');

export const namespacesSchema = z.object({
  items: z.array(z.object({ name: z.string(), labels: z.record(z.string(), z.string()), workloads: countSchema })),
  hasLabels: z.boolean().describe('False where Namespaces were not read, so that no selector can be used'),
});
export type Namespaces = z.infer<typeof namespacesSchema>;
