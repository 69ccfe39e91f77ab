import { z } from 'zod';
import { problemSchema, timeSchema, workloadRefSchema } from './common';
import { moneySchema } from './money';

/** Each has a page at /docs/rules/NAME. */
export const RULE_NAMES = [
  'node-colocation',
  'zone-colocation',
  'domain-colocation',
  'spread-violated',
  'ineffective-rule',
  'unschedulable',
  'rollout-will-block',
  'early-spill',
  'replicas-lost',
  'spot-only',
  'quorum-at-risk',
  'budget-blocks-drain',
  'single-replica',
  'missing-requests',
  'memory-near-limit',
  'memory-above-request',
  'node-overcommitted',
  'short-of-replicas',
  'stuck-rollout',
  'never-scheduled',
  'kubelet-evictions',
  'sibling-colocation',
  'apart-by-luck',
  'objective-missed',
  'stuck-drain',
] as const;

export const ruleNameSchema = z.enum(RULE_NAMES);

export const severitySchema = z.enum(['critical', 'warning', 'info']);
export type Severity = z.infer<typeof severitySchema>;

const names = z.array(z.string()).readonly();

const crowdingSchema = z.object({
  topologyKey: z.string().describe('The node label that divides nodes into domains.'),
  domain: z.string().describe('The node, zone or other domain with the most replicas.'),
  counts: z.record(z.string(), z.int()).describe('Replicas in each domain that has any.'),
  mostPerDomain: z.int().describe('The most that a domain should hold.'),
  eligibleDomains: z.int(),
});

const ruleFaultSchema = z.object({
  type: z.enum(['spread', 'anti-affinity', 'affinity']),
  hard: z.boolean(),
  index: z.int().describe('Its place in topologySpreadConstraints, or in the required or preferred terms.'),
  topologyKey: z.string(),
  fault: z.enum([
    'violated',
    'selector-misses-own-pods',
    'selector-matches-nothing',
    'topology-key-missing',
    'old-revision-counted',
    'one-domain',
    'selector-too-wide',
  ]),
});

const evidenceSchema = z
  .object({
    crowding: crowdingSchema,
    faults: z.array(ruleFaultSchema).readonly().describe('The placement rules that are broken, or cannot work.'),
    pods: names.describe('Up to 50 of the pods concerned, in the namespace of the finding.'),
    nodes: names.describe('Up to 50 of the nodes concerned.'),
    replicas: z.int(),
    desiredReplicas: z.int(),
    budgets: names.describe('The PodDisruptionBudgets concerned.'),
    pools: names.describe('Where the trouble lies. Absent unless all the nodes and pods concerned are in pools.'),
  })
  .partial()
  .describe('The facts behind the finding. Each rule gives those that apply.');

const causeSchema = z.object({
  code: z.string().describe('Such as nodes-joined-later. The page of each rule lists its causes.'),
  certain: z.boolean().describe('Proven by a replay or by the objects, as opposed to inferred.'),
  reconstructed: z.boolean().optional().describe('True where it comes from Prometheus, for an unrecorded binding.'),
  message: z.string(),
  nodes: z
    .object({
      total: z.int(),
      rows: z.array(z.object({ node: z.string(), reason: z.string(), detail: z.string().nullable() })).readonly(),
    })
    .optional()
    .describe('The nodes that the message names or counts, with a row each for up to 20. Old alerts have none.'),
});
export type Cause = z.infer<typeof causeSchema>;

export const fixSchema = z.object({
  action: z.enum(['delete-pod', 'patch', 'taint-node', 'manual']),
  title: z.string(),
  command: z.string().nullable().describe('A shell line that calls kubectl, and runs unattended.'),
  yaml: z.string().nullable().describe('The same change, for a repository.'),
  outcome: z.string().describe('What the simulation showed.'),
  costs: names.describe('What is given up, such as pods left Pending when a node is lost.'),
  warnings: names.describe('What may undo it, such as Helm or an operator.'),
  money: moneySchema,
  checkedAt: timeSchema.describe('The instant of the cluster that it was checked against.'),
});
export type Fix = z.infer<typeof fixSchema>;

export const findingSchema = z.object({
  id: z.string().describe('The same for as long as this rule holds for this subject.'),
  rule: z.string().describe('Explained at /docs/rules/{rule}.'),
  traits: names.optional().describe('What the rule is about, such as loss, pending or crowding. Old alerts have none.'),
  severity: severitySchema,
  namespace: z.string().nullable().describe('Null where the subject is a node.'),
  workload: workloadRefSchema.nullable(),
  node: z.string().nullable().describe('Set where the subject is a node.'),
  pod: z.string().nullable().describe('NAMESPACE/NAME, where the subject is a pod without a workload.'),
  summary: z.string().describe('What is at risk.'),
  message: z.string().describe('The summary, and then how it came about.'),
  evidence: evidenceSchema,
  causes: z.array(causeSchema).readonly(),
  fixes: z.array(fixSchema).readonly().describe('Best first.'),
  detailed: z.boolean().describe('False where causes and fixes were not worked out.'),
});
export type Finding = z.infer<typeof findingSchema>;

const outcomeSchema = findingSchema.pick({ namespace: true, workload: true, node: true, pod: true }).extend({
  state: z
    .enum(['well', 'down', 'degraded', 'at-risk', 'idle', 'deleted', 'not-found', 'ignored', 'unknown', 'invalid-id'])
    .describe('What became of the subject. Only `well` is good news.'),
  message: z.string(),
  findings: z
    .array(findingSchema.pick({ id: true, rule: true, traits: true, severity: true, summary: true }))
    .describe('Those that hold for the same subject, worst first.'),
});

/** The 404 of a finding that does not hold. */
export const findingAbsentSchema = problemSchema.extend({ outcome: outcomeSchema });
export type FindingAbsent = z.infer<typeof findingAbsentSchema>;

/** The `rules` part of the configuration. */
export const rulesConfigSchema = z.strictObject({
  severity: z
    .partialRecord(z.enum([...RULE_NAMES, 'preempts-pods']), z.enum([...severitySchema.options, 'off']))
    .default({})
    .describe('By rule: the least severity of its findings, or off.'),
  failureDomains: z
    .array(z.string().regex(/^([a-z0-9.-]+\/)?\w([\w.-]*\w)?$/, 'Expected a node label, such as example.com/rack'))
    .default([])
    .describe('Node labels whose values fail together, besides nodes and zones.'),
});
