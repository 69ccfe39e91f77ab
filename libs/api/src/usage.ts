import { z } from 'zod';
import { periodSchema, usageBasisSchema } from './capacity';
import {
  amountSchema,
  atQuerySchema,
  countSchema,
  othersOnNodeSchema,
  pageQuerySchema,
  pageSchema,
  resourcesSchema,
  timeSchema,
  workloadRefSchema,
} from './common';
import { moneySchema } from './money';
import { namespaceFilterSchema, narrowedToSchema } from './namespace-filter';

const share = z.number().min(0).max(1);

const requestChange = z.object({
  request: amountSchema,
  limit: amountSchema.nullable().describe('Set where the limit has to rise too'),
  reason: z.string(),
});

const recommendation = z.discriminatedUnion('outcome', [
  z.object({ outcome: z.literal('change'), ...requestChange.shape }),
  z.object({ outcome: z.literal('keep'), reason: z.string() }),
  z.object({
    outcome: z.literal('refused'),
    code: z.enum([
      'too-little-data',
      'oom-killed',
      'autoscaled',
      'autoscalers-unread',
      'injected',
      'pod-level',
      'placeholder',
      'throttled',
      'vertically-autoscaled',
    ]),
    reason: z.string(),
  }),
]);
export type Recommendation = z.infer<typeof recommendation>;

const quantiles = { p50: amountSchema.nullable(), p95: amountSchema.nullable(), peak: amountSchema.nullable() };

const resourceUsage = z
  .object({
    request: amountSchema.nullable(),
    limit: amountSchema.nullable(),
    ...quantiles,
    startupPeak: amountSchema.nullable().describe('Null where no start was seen, or it took little more than usual'),
    recommendation,
    withTarget: requestChange
      .nullable()
      .describe('A change to make only together with the targets of `autoscalerChange`'),
    verticalAutoscaler: z
      .object({
        name: z.string(),
        setsRequest: z.boolean().describe('False where it only recommends'),
        request: amountSchema.nullable().describe('What it recommends'),
      })
      .nullable(),
  })
  .describe('Of one replica. A null request or limit is not set; null usage is unknown.');
export type ResourceUsage = z.infer<typeof resourceUsage>;

const containerUsage = z.object({
  name: z.string(),
  coverage: share.nullable().describe('How much of the period has data; null for a single reading'),
  data: z
    .object({ seconds: countSchema, coversWeek: z.boolean(), note: z.string() })
    .nullable()
    .describe('What its recommendations rest on; null where that is one reading or none'),
  oomKills: countSchema,
  throttling: z
    .object({
      seconds: countSchema.describe('For how long some replica was throttled in over 25% of its CFS periods'),
      share: share.describe('Of the CFS periods of all replicas, after their start'),
    })
    .nullable()
    .describe('Null where it was not read, or there is no CPU limit'),
  leaderP95Millis: amountSchema.nullable().describe('The p95 of CPU in one replica that is far busier than the others'),
  cpuMillis: resourceUsage,
  memoryBytes: resourceUsage,
});
export type ContainerUsage = z.infer<typeof containerUsage>;

const totals = {
  requested: resourcesSchema.describe('By all its bound pods, as the scheduler counts'),
  waste: resourcesSchema
    .nullable()
    .describe('Requested above what the advice finds in use; null where no usage is known'),
  wasteShare: amountSchema
    .nullable()
    .describe("The larger of the two wastes' shares of the cluster; waste is ranked by it"),
  riskScore: amountSchema.describe('The score of the worst risk, from 0 to 4; risk is ranked by it'),
};

const caveat = z.string().nullable().describe('What the advice could not allow for, in words');

const qosClass = z.enum(['Guaranteed', 'Burstable', 'BestEffort']);
const qosChange = z.object({ from: qosClass, to: qosClass }).nullable().describe('Null where the QoS class stays');

const autoscalerChange = z.object({
  autoscaler: z.string().describe("The HorizontalPodAutoscaler's name"),
  targets: z.array(
    z.object({
      resource: z.enum(['cpu', 'memory']),
      container: z.string().nullable().describe('Null for a metric of the whole pod'),
      fromPercent: countSchema,
      toPercent: countSchema,
    }),
  ),
  command: z
    .string()
    .nullable()
    .describe('Changes the targets and all the requests, those of `patch` too, in a safe order'),
  qosChange,
  notes: z.array(z.string()),
});

const POD_LEVEL = 'What one replica sets for all its containers together; 0 for a resource that it leaves to them';

export const workloadUsageSchema = workloadRefSchema.extend({
  pods: countSchema,
  ...totals,
  risks: z.array(
    z.object({
      code: z.enum(['oom-killed', 'memory-near-limit', 'memory-above-request', 'cpu-above-request', 'cpu-throttled']),
      container: z.string().describe('For a pod-level request or limit, the container that uses most'),
      score: amountSchema,
      message: z.string(),
    }),
  ),
  containers: z.array(containerUsage),
  podLevelRequests: resourcesSchema.nullable().describe(POD_LEVEL),
  podLevelLimits: resourcesSchema.nullable().describe(POD_LEVEL),
  patch: z
    .object({ body: z.string().describe('A strategic merge patch, as JSON'), command: z.string() })
    .nullable()
    .describe('Applies every recommended change; null where there is none, or the kind cannot be patched'),
  qosChange,
  autoscalerChange: autoscalerChange.nullable().describe('Set where some container has a `withTarget`'),
  unknowns: z
    .array(z.enum(['throttling', 'oom-kills', 'vertical-autoscalers', 'start-up']))
    .describe('What the advised changes could not allow for'),
  caveat,
  notes: z.array(z.string()),
});
export type WorkloadUsage = z.infer<typeof workloadUsageSchema>;

export const workloadUsagePageSchema = pageSchema(workloadUsageSchema).extend({ usageBasis: usageBasisSchema });
export type WorkloadUsagePage = z.infer<typeof workloadUsagePageSchema>;

const groupUsage = z.object({
  workloads: countSchema,
  workloadsAtRisk: countSchema,
  recommendations: countSchema,
  caveat,
  ...totals,
});

export const usageSummarySchema = z.object({
  narrowedTo: narrowedToSchema,
  usageBasis: usageBasisSchema,
  cluster: groupUsage.describe('Of the chosen namespaces together'),
  namespaces: z.array(groupUsage.extend({ name: z.string() })).describe('The worst first'),
});
export type UsageSummary = z.infer<typeof usageSummarySchema>;

export const workloadUsageDetailSchema = workloadUsageSchema.extend({
  usageBasis: usageBasisSchema,
  series: z
    .array(
      z.object({
        time: timeSchema.describe('The start of the hour'),
        container: z.string(),
        oomKills: countSchema,
        cpuMillis: z.object(quantiles),
        memoryBytes: z.object(quantiles),
      }),
    )
    .describe('Each hour that has data, oldest first'),
});
export type WorkloadUsageDetail = z.infer<typeof workloadUsageDetailSchema>;

export const savingsSchema = z.object({
  workloads: countSchema.describe('Those with a recommended change'),
  released: z
    .object({ cpuMillis: z.number(), memoryBytes: z.number() })
    .describe('By how much requests would fall; negative where they would rise'),
  nodesFreed: z.int().describe('How many more nodes could be emptied than today; negative where fewer could'),
  nodesFreeToday: countSchema.describe('How many could be emptied without any change'),
  unplacedPods: countSchema.describe('Pods that would fit nowhere with their raised requests'),
  method: z.enum(['placement', 'sums']).describe('`sums` where the cluster is too large to place every pod again'),
  money: moneySchema,
  note: z.string(),
});
export type Savings = z.infer<typeof savingsSchema>;

const podShare = z.object({ guaranteed: amountSchema, limit: amountSchema.nullable(), used: amountSchema.nullable() });

export const nodeSharingSchema = z.object({
  node: z.string(),
  allocatable: resourcesSchema,
  usageBasis: usageBasisSchema,
  pods: z
    .array(
      z.object({
        namespace: z.string(),
        name: z.string(),
        qosClass,
        priority: z.int(),
        cpuMillis: podShare.extend({
          contended: amountSchema.describe('What it gets when every pod wants all it can'),
        }),
        memoryBytes: podShare,
        eviction: z.object({
          rank: countSchema.nullable().describe('1 goes first when memory runs short; null where never, or not known'),
          reason: z.string(),
        }),
      }),
    )
    .describe('In the order of eviction'),
  others: othersOnNodeSchema,
});
export type NodeSharing = z.infer<typeof nodeSharingSchema>;

export const usageQuerySchema = atQuerySchema.extend({ period: periodSchema.prefault('7d') });
export type UsageQuery = z.infer<typeof usageQuerySchema>;

export const savingsQuerySchema = usageQuerySchema.extend(namespaceFilterSchema.shape);
export type SavingsQuery = z.infer<typeof savingsQuerySchema>;

export const usageSummaryQuerySchema = usageQuerySchema.extend({
  ...namespaceFilterSchema.shape,
  sort: z.enum(['waste', 'risk']).default('waste').describe('The worst comes first'),
});
export type UsageSummaryQuery = z.infer<typeof usageSummaryQuerySchema>;

export const workloadUsageQuerySchema = usageSummaryQuerySchema.extend(pageQuerySchema.shape);
export type WorkloadUsageQuery = z.infer<typeof workloadUsageQuerySchema>;
