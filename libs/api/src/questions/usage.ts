import { atQuerySchema } from '../common';
import { costQuerySchema, costSchema } from '../cost';
import {
  nodeSharingSchema,
  savingsQuerySchema,
  savingsSchema,
  usageQuerySchema,
  usageSummaryQuerySchema,
  usageSummarySchema,
  workloadUsageDetailSchema,
  workloadUsagePageSchema,
  workloadUsageQuerySchema,
} from '../usage';
import type { Questions } from './question';

export const USAGE_QUESTIONS = {
  usage: {
    summary: 'Waste and risk, of the cluster and by namespace',
    tag: 'Usage',
    role: 'viewer',
    scope: 'namespaces',
    query: usageSummaryQuerySchema,
    answer: usageSummarySchema,
  },
  'usage/workloads': {
    summary: 'Request versus usage, with recommendations, ranked by waste or risk',
    tag: 'Usage',
    role: 'viewer',
    scope: 'namespaces',
    query: workloadUsageQuerySchema,
    answer: workloadUsagePageSchema,
  },
  'usage/savings': {
    summary: 'What taking every recommendation comes to, in nodes',
    tag: 'Usage',
    role: 'viewer',
    scope: 'namespaces',
    query: savingsQuerySchema,
    answer: savingsSchema,
  },
  'usage/cost': {
    summary: "The nodes' cost by workload, namespace or label, ranked by waste",
    tag: 'Usage',
    role: 'viewer',
    scope: 'namespaces',
    query: costQuerySchema,
    answer: costSchema,
  },
  'workloads/{namespace}/{kind}/{name}/usage': {
    summary: "One workload's request versus usage, hour by hour",
    tag: 'Usage',
    role: 'viewer',
    scope: 'namespace',
    query: usageQuerySchema,
    answer: workloadUsageDetailSchema,
  },
  'nodes/{name}/sharing': {
    summary: "How a node's CPU and memory are shared among its pods",
    tag: 'Usage',
    role: 'viewer',
    scope: 'namespaces',
    query: atQuerySchema,
    answer: nodeSharingSchema,
  },
} as const satisfies Questions;
