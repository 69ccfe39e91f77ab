import { atQuerySchema, pageSchema } from '../common';
import { explanationQuerySchema, explanationSchema } from '../explanation';
import {
  nodeSchema,
  nodesQuerySchema,
  podSchema,
  podsQuerySchema,
  summarySchema,
  workloadSchema,
  workloadsPageSchema,
  workloadsQuerySchema,
} from '../inventory';
import { namespacesSchema } from '../namespace-filter';
import { upgradesSchema } from '../upgrades';
import type { Questions } from './question';

export const INVENTORY_QUESTIONS = {
  summary: {
    summary: "The cluster's totals",
    tag: 'Inventory',
    role: 'viewer',
    scope: 'cluster',
    query: atQuerySchema,
    answer: summarySchema,
  },
  nodes: {
    summary: 'Nodes, by name',
    tag: 'Inventory',
    role: 'viewer',
    scope: 'cluster',
    query: nodesQuerySchema,
    answer: pageSchema(nodeSchema),
  },
  'nodes/{name}': {
    summary: 'One node',
    tag: 'Inventory',
    role: 'viewer',
    scope: 'cluster',
    query: atQuerySchema,
    answer: nodeSchema,
  },
  upgrades: {
    summary: 'The pools that are being upgraded or drained',
    tag: 'Inventory',
    role: 'viewer',
    scope: 'namespaces',
    query: atQuerySchema,
    answer: upgradesSchema,
  },
  namespaces: {
    summary: 'Namespaces with their labels, to choose from',
    tag: 'Dashboard',
    role: 'viewer',
    scope: 'namespaces',
    query: atQuerySchema,
    answer: namespacesSchema,
  },
  pods: {
    summary: 'Pods, by namespace and name',
    tag: 'Inventory',
    role: 'viewer',
    scope: 'namespaces',
    query: podsQuerySchema,
    answer: pageSchema(podSchema),
  },
  'pods/{namespace}/{name}': {
    summary: 'One pod',
    tag: 'Inventory',
    role: 'viewer',
    scope: 'namespace',
    query: atQuerySchema,
    answer: podSchema,
  },
  workloads: {
    summary: 'Workloads, by namespace, kind and name unless `sort` is given',
    tag: 'Inventory',
    role: 'viewer',
    scope: 'namespaces',
    query: workloadsQuerySchema,
    answer: workloadsPageSchema,
  },
  'workloads/{namespace}/{kind}/{name}': {
    summary: 'One workload',
    tag: 'Inventory',
    role: 'viewer',
    scope: 'namespace',
    query: atQuerySchema,
    answer: workloadSchema,
  },
  'pods/{namespace}/{name}/explanation': {
    summary: 'Why a pod is on its node, or on none; for a deleted pod too',
    tag: 'Explanations',
    role: 'viewer',
    scope: 'namespace',
    query: explanationQuerySchema,
    answer: explanationSchema,
  },
} as const satisfies Questions;
