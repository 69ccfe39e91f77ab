import { z } from 'zod';

export const MAX_PAGE_ITEMS = 1000;
/** A cursor holds an item's key and the value that it is sorted by. Both are bounded, and this fits the longest. */
const MAX_CURSOR_LENGTH = 12_288;

const END_OF_TIME = Date.UTC(10_000, 0);

function whyNotATime(text: string): string {
  const zone = /^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(?:\.\d+)?(|Z|[ +-]\d\d:\d\d)$/.exec(text)?.[1];
  if (zone === undefined) return 'Expected an RFC 3339 time, such as 2026-01-31T09:30:00Z';
  if (zone === '') return 'Expected a time zone: Z, or an offset such as +01:00';
  if (zone.startsWith(' ')) return 'A + in a query string arrives as a space: write it as %2B';
  return 'There is no such day or time of day';
}

/** PostgreSQL refuses the year 0, and RFC 3339 has no year after 9999. */
export const timeSchema = z.iso
  .datetime({ offset: true, abort: true, error: ({ input }) => whyNotATime(String(input)) })
  .refine((time) => Date.parse(time) >= 0 && Date.parse(time) < END_OF_TIME, 'Expected a year from 1970 to 9999');

export const roomWarningsSchema = z
  .array(z.string())
  .describe('Why the free room that this rests on may not be there, as for a file that lacks pods');

export const countSchema = z.int().nonnegative();

export const amountSchema = z.number().nonnegative();

/** A name that a caller gives. PostgreSQL refuses a NUL, and no name has any control character. */
export const nameSchema = z
  .string()
  .min(1, 'Expected a name')
  .max(1024)
  .refine((name) => !/\p{Cc}/u.test(name), 'Expected no control characters');

export const podKeySchema = nameSchema.regex(/^[^/]+\/[^/]+$/, 'Expected NAMESPACE/NAME').describe('NAMESPACE/NAME');

export const workloadKeySchema = nameSchema
  .regex(/^[^/]+\/[^/]+\/.+$/, 'Expected NAMESPACE/KIND/NAME')
  .describe('NAMESPACE/KIND/NAME');

export const resourcesSchema = z.object({ cpuMillis: z.int(), memoryBytes: z.int() });

export const nodeResourcesSchema = resourcesSchema.extend({ pods: z.int() });

export const othersOnNodeSchema = z
  .object({
    pods: countSchema,
    requested: resourcesSchema,
    used: resourcesSchema.nullable().describe('Null: not known'),
  })
  .optional()
  .describe("The sums of the node's pods that the caller may not see, where there are any");
export type OthersOnNode = NonNullable<z.infer<typeof othersOnNodeSchema>>;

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
  limit: z.coerce.number().int().min(1).max(MAX_PAGE_ITEMS).default(100).describe('The most items in a page'),
  cursor: z.string().max(MAX_CURSOR_LENGTH).optional().describe('The `next` of the previous page'),
});

/** How finely a range is divided. */
export const bucketsSchema = z.coerce.number().int().min(1).max(1000).default(120);

export const pageSchema = <Item extends z.ZodType>(item: Item) =>
  z.object({ items: z.array(item), next: z.string().nullable().describe('Null on the last page') });

export const switchSchema = z.enum(['true', 'false']);

export const countsQuerySchema = switchSchema.optional().describe('With true, the answer has `counts`');

/** How many items have each value of one filter, among those that pass the other filters. */
export const tallySchema = z.record(z.string(), z.int());

export const listCountsSchema = z.object({
  total: z.int().describe('How many match, on all pages'),
  unfiltered: z.int().describe('How many the caller may see, without any filter'),
  byNamespace: tallySchema.describe('Like each of these tallies, it leaves its own filter aside'),
  byKind: tallySchema,
});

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

export const abridgeQuerySchema = z.strictObject({
  abridge: switchSchema
    .optional()
    .describe(
      'Cuts long lists short, and then adds `abridged`. It exists for the dashboard, and may change in any release.',
    ),
});
