import {
  describeNamespaces,
  describeNode,
  describePod,
  describeWorkload,
  requireNode,
  requirePod,
  requireWorkload,
  summarise,
} from '@bayplan/analysis/inventory';
import { upgradesOf } from '@bayplan/analysis/upgrades';
import { objectKey } from '@bayplan/cluster';
import type { AnswerFunctions } from './context';
import { selectNodes, selectPods } from './inventory-filters';
import { mapPage, pageOf } from './paging';
import { listWorkloads } from './workload-list';

export const INVENTORY_ANSWERS = {
  summary: ({ view, usage }) => summarise(view, usage),

  nodes: ({ view, usage }, query) =>
    mapPage(pageOf(selectNodes(view, query), objectKey, query), (node) => describeNode(view, node, usage)),

  'nodes/{name}': ({ view, usage }, { name }) => describeNode(view, requireNode(view, name), usage),

  upgrades: ({ view, visible }) => ({ items: upgradesOf(view, visible) }),

  namespaces: describeNamespaces,

  pods: ({ view, visible, usage }, query) =>
    mapPage(pageOf(selectPods({ view, visible }, query), objectKey, query), (pod) => describePod(view, pod, usage)),

  'pods/{namespace}/{name}': ({ view, usage }, { namespace, name }) =>
    describePod(view, requirePod(view, namespace, name), usage),

  workloads: listWorkloads,

  'workloads/{namespace}/{kind}/{name}': ({ view }, { namespace, kind, name }) =>
    describeWorkload(view, requireWorkload(view, { namespace, kind, name })),
} satisfies AnswerFunctions;
