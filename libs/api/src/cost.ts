import { z } from 'zod';
import { pageQuerySchema, pageSchema } from './common';
import { costItemSchema, costOverviewSchema } from './money';
import { namespaceFilterSchema } from './namespace-filter';
import { usageQuerySchema } from './usage';

export const costQuerySchema = usageQuerySchema.extend({
  ...pageQuerySchema.shape,
  by: z
    .string()
    .regex(
      /^(?:workload|namespace|label:(?:[a-z\d][a-z\d.-]{0,252}\/)?[A-Za-z\d][\w.-]{0,62})$/,
      "Expected workload, namespace, or label: and a label's key, as in label:team",
    )
    .default('workload')
    .describe('`workload`, `namespace`, or a label as in `label:team`'),
  ...namespaceFilterSchema.shape,
});

export const costSchema = pageSchema(costItemSchema).extend({
  overview: costOverviewSchema.nullable().describe('Null where there are no prices. There are then no items.'),
});
export type Cost = z.infer<typeof costSchema>;
