import { z } from 'zod';
import { atQuerySchema } from './common';

export const searchQuerySchema = atQuerySchema.extend({
  text: z.string().trim().min(1).max(320).describe('Words that must all be in NAMESPACE/NAME, in any case'),
  limit: z.coerce.number().int().min(1).max(100).default(20),
});

export const searchResultsSchema = z.object({
  items: z
    .array(
      z.object({
        kind: z.string().describe("Node, Pod or a workload's kind"),
        namespace: z.string().nullable(),
        name: z.string(),
      }),
    )
    .describe('Best first'),
  total: z.int(),
});

export type SearchQuery = z.infer<typeof searchQuerySchema>;
export type SearchResults = z.infer<typeof searchResultsSchema>;
