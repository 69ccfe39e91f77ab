// The socket.io feed at /api/v1/feed. docs/feed.md describes the protocol.
import { z } from 'zod';
import type { Cluster } from './clusters';

/** The handshake's `auth`. */
export const subscriptionSchema = z.object({
  cluster: z.string(),
  /** Without changes, a batch only says which topics have news. */
  changes: z.boolean().default(true),
  /** The last batch that the client applied. */
  after: z.object({ epoch: z.string(), seq: z.int().nonnegative() }).optional(),
});
export type Subscription = z.input<typeof subscriptionSchema>;

export type Topic = 'objects' | 'findings' | 'usage';

export interface FeedChange {
  type: 'added' | 'modified' | 'deleted';
  /** When the server received it. */
  time: string;
  kind: string;
  namespace: string | null;
  name: string;
  uid: string;
  pod?: { node: string | null; phase: string; ready: boolean; terminating: boolean };
  node?: { zone: string | null; ready: boolean; cordoned: boolean };
}

/** Whatever the client knew may be out of date: it reads what it needs over REST, and applies the batches that follow. */
export interface Sync {
  reason: 'subscribed' | 'missed' | 'slow';
  /** Numbers mean nothing in another epoch, as after a restart. */
  epoch: string;
  /** The next batch has this number plus one. */
  seq: number;
  time: string;
  cluster: Cluster;
}

export interface Batch {
  seq: number;
  time: string;
  topics: Topic[];
  changes?: FeedChange[];
  /** Sent when its state changes, and every few seconds. */
  cluster?: Cluster;
}

export interface FeedEvents {
  sync(sync: Sync): void;
  batch(batch: Batch): void;
}
