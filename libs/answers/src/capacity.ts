import {
  consolidate,
  drainsIn,
  headroomOf,
  notesWithin,
  packCluster,
  requireGroups,
  selectPacked,
  type ClusterPacking,
  type NodeScope,
} from '@bayplan/analysis/capacity';
import { requireNode, requireWorkload } from '@bayplan/analysis/inventory';
import { priceConsolidation } from '@bayplan/analysis/money';
import { basisOfSample } from '@bayplan/analysis/usage';
import { abridgeConsolidation } from './abridge';
import type { AnswerContext, AnswerFunctions } from './context';
import { pageOf } from './paging';
import { listScaleDown, scaleDownOfNode } from './scale-down';

export const packingOf = ({ cached, usage }: AnswerContext, { pool, zone }: NodeScope = {}): Promise<ClusterPacking> =>
  cached({ name: 'packing', parameters: [usage?.time, pool, zone], isSameForAll: true }, ({ view, run }) =>
    run(packCluster(view, usage, { pool, zone })),
  );

export const CAPACITY_ANSWERS = {
  async capacity(context, query) {
    requireGroups(context.view, query);
    const { nodes: _, ...groups } = await packingOf(context, query);
    return { ...groups, usageBasis: basisOfSample(context.usage) };
  },

  async 'capacity/nodes'(context, query) {
    requireGroups(context.view, query);
    if (query.node !== undefined) requireNode(context.view, query.node);
    const packing = await packingOf(context);
    return { ...pageOf(selectPacked(packing, query), ({ name }) => name, query), warnings: packing.warnings };
  },

  async 'capacity/consolidation'(context, { pool, zone, abridge }) {
    requireGroups(context.view, { pool, zone });
    const whole = await context.cached(
      { name: 'consolidation', parameters: [pool, zone], isSameForAll: true },
      async ({ view, scheduler, kubectlTarget, run }) => {
        const plan = await run(consolidate(view, { pool, zone, config: scheduler, kubectlTarget }));
        return { ...plan, money: priceConsolidation(view, plan.emptied) };
      },
    );
    const own = { ...whole, notes: notesWithin(whole.notes, context.visible) };
    return abridge === 'true' ? abridgeConsolidation(own) : own;
  },

  'capacity/scale-down': listScaleDown,

  'nodes/{name}/scale-down': scaleDownOfNode,

  'capacity/drains': ({ view }) => drainsIn(view),

  'workloads/{namespace}/{kind}/{name}/headroom': ({ view, scheduler, run }, { namespace, kind, name }) =>
    run(headroomOf(view.fork(), requireWorkload(view, { namespace, kind, name }), scheduler)),
} satisfies AnswerFunctions;
