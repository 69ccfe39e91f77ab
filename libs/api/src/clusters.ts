import { z } from 'zod';
import { timeSchema } from './common';

const historyReachSchema = z.object({
  keptFrom: timeSchema.describe('The oldest instant that can be read'),
  limitedBy: z
    .enum(['start', 'maxAge', 'maxSize', 'unknown'])
    .describe('Why there is nothing older: recording began then, a limit removed it, or version 0.1.0 did'),
  usageKeptFrom: timeSchema.nullable().describe('Set where maxSize has removed usage that maxAge would keep'),
  full: z.boolean().describe('maxSize is keeping the history shorter than maxAge asks'),
  maxAgeSeconds: z.number().nullable().describe('Null is no limit'),
  maxSizeBytes: z.number(),
  sizeBytes: z.number().nullable().describe('Of the whole database. Null until this process has pruned.'),
});

const prometheusProgressSchema = z.object({
  hoursWanted: z.int().describe('The whole hours of the retention, up to 90 days'),
  hoursRead: z.int().describe('Of those. The newest are read first.'),
  hoursEmpty: z.int().describe('Of those that were read, how many Prometheus has no usage for'),
  fault: z.string().nullable().describe('Why reading has failed. It is tried again.'),
});
export type PrometheusProgress = z.infer<typeof prometheusProgressSchema>;

export const clusterSchema = z.object({
  name: z.string(),
  origin: z.enum(['cluster', 'file', 'demo']),
  state: z.enum(['syncing', 'live', 'stale']).describe('Live: listed, analysed and watched'),
  staleReason: z.string().nullable(),
  lastContactAt: timeSchema.nullable().describe('The data is known to be current up to this instant'),
  recordedThrough: timeSchema.nullable().describe('All that was seen up to this instant is committed'),
  history: historyReachSchema.nullable().describe('How far back it reaches. Null until something is recorded.'),
  prometheus: prometheusProgressSchema
    .nullable()
    .describe('How far past usage has been read. Null without Prometheus, and for files.'),
  role: z.enum(['collector', 'standby']).nullable().describe('Only the collector records and alerts. Null for files.'),
  version: z.string().nullable().describe("The API server's"),
  nodes: z.int(),
  pods: z.int(),
  unreadKinds: z.array(z.string()).describe('Kinds that are forbidden, or that a file lacks'),
  missingPods: z
    .string()
    .nullable()
    .describe('For a file that seems to be a partial dump, a sentence on what shows it'),
  warnings: z.array(z.string()).describe('The latest things that were skipped or degraded'),
});

export const clusterListSchema = z.object({ items: z.array(clusterSchema) });

export type Cluster = z.infer<typeof clusterSchema>;
