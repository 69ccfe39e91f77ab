// The socket.io feed at /api/v1/feed. docs/feed.md describes the protocol.
import { z } from 'zod';
import { clusterSchema } from './clusters';
import { timeSchema } from './common';

/** The handshake's `auth`. */
export const subscriptionSchema = z.object({
  cluster: z.string(),
  /** Without changes, a batch only says which topics have news. */
  changes: z.boolean().default(true),
  /** The last batch that the client applied. */
  after: z.object({ epoch: z.string(), seq: z.int().nonnegative() }).optional(),
});
export type Subscription = z.input<typeof subscriptionSchema>;

const topicSchema = z.enum(['objects', 'findings', 'usage', 'config']);
export type Topic = z.infer<typeof topicSchema>;

const changeSchema = z.object({
  type: z.enum(['added', 'modified', 'deleted']),
  time: timeSchema.describe('When the server received it'),
  kind: z.string(),
  namespace: z.string().nullable(),
  name: z.string(),
  uid: z.string(),
  pod: z
    .object({ node: z.string().nullable(), phase: z.string(), ready: z.boolean(), terminating: z.boolean() })
    .optional(),
  node: z.object({ zone: z.string().nullable(), ready: z.boolean(), cordoned: z.boolean() }).optional(),
});
export type FeedChange = z.infer<typeof changeSchema>;

/** Whatever the client knew may be out of date: it reads what it needs over REST, and applies the batches that follow. */
const syncSchema = z.object({
  reason: z.enum(['subscribed', 'missed', 'slow']),
  epoch: z.string().describe('Numbers mean nothing in another epoch, as after a restart'),
  seq: z.int().describe('The next batch has this number plus one'),
  time: timeSchema,
  cluster: clusterSchema,
});
export type Sync = z.infer<typeof syncSchema>;

const batchSchema = z.object({
  seq: z.int(),
  time: timeSchema,
  topics: z.array(topicSchema),
  changes: z.array(changeSchema).optional(),
  cluster: clusterSchema.optional().describe('Sent when its state changes, and every few seconds'),
});
export type Batch = z.infer<typeof batchSchema>;

export const feedEventSchemas = { sync: syncSchema, batch: batchSchema };

export type FeedEvents = {
  [Event in keyof typeof feedEventSchemas]: (payload: z.infer<(typeof feedEventSchemas)[Event]>) => void;
};
