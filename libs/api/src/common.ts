import { z } from 'zod';

export const MOST_PAGE_ITEMS = 1000;

export const timeSchema = z.iso.datetime({
  offset: true,
  error: 'Expected an RFC 3339 time, such as 2026-01-31T09:30:00Z',
});

export const resourcesSchema = z.object({ cpuMillis: z.int(), memoryBytes: z.int() });

export const workloadRefSchema = z.object({ namespace: z.string(), kind: z.string(), name: z.string() });

// Queries are strict: a mistyped filter would otherwise pass for one that matched everything.
export const atQuerySchema = z.strictObject({
  at: timeSchema
    .optional()
    .describe(
      'The instant to read; the default is now. Inside a gap the answer is the last known state, and has a `gap` field.',
    ),
});

export const pageQuerySchema = z.strictObject({
  limit: z.coerce.number().int().min(1).max(MOST_PAGE_ITEMS).default(100),
  cursor: z.string().max(2048).optional().describe('The `next` of the previous page'),
});

export const pageSchema = <Item extends z.ZodType>(item: Item) =>
  z.object({ items: z.array(item), next: z.string().nullable().describe('Null on the last page') });

export const problemSchema = z
  .object({ type: z.string(), title: z.string(), status: z.int(), detail: z.string() })
  .describe('An error, as RFC 9457 gives it');

export type AtQuery = z.infer<typeof atQuerySchema>;
export type PageQuery = z.infer<typeof pageQuerySchema>;
export type Problem = z.infer<typeof problemSchema>;

export interface Page<Item> {
  items: Item[];
  next: string | null;
}
