import { z } from 'zod';
import { timeSchema } from './common';

export const clusterSchema = z.object({
  name: z.string(),
  origin: z.enum(['cluster', 'file', 'demo']),
  state: z.enum(['syncing', 'live', 'stale']).describe('Live: listed, analysed and watched'),
  staleReason: z.string().nullable(),
  lastContactAt: timeSchema.nullable().describe('The data is known to be current up to this instant'),
  recordedThrough: timeSchema.nullable().describe('All that was seen up to this instant is committed'),
  role: z.enum(['collector', 'standby']).nullable().describe('Only the collector records and alerts. Null for files.'),
  version: z.string().nullable().describe("The API server's"),
  nodes: z.int(),
  pods: z.int(),
  unreadKinds: z.array(z.string()).describe('Kinds that are forbidden, or that a file lacks'),
  warnings: z.array(z.string()).describe('The latest things that were skipped or degraded'),
});

export const clusterListSchema = z.object({ items: z.array(clusterSchema) });

export type Cluster = z.infer<typeof clusterSchema>;
