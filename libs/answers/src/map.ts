import { typicalPodOf } from '@bayplan/analysis/capacity';
import { chooseNamespaces, describeWorkload, requireWorkload } from '@bayplan/analysis/inventory';
import { mapNodes, overviewOf, packedNodes, podsOnNodes, replicasByZone, searchNames } from '@bayplan/analysis/map';
import type { NamespaceFilter } from '@bayplan/api/namespace-filter';
import { FIRST_SCREEN_ITEMS } from '@bayplan/api/risk-limits';
import type { AnswerContext, AnswerFunctions } from './context';
import { risksOf } from './risks';

/** The map shows every node, so only a filter picks pods out. */
function withNamespaces<Query extends NamespaceFilter>(asking: Pick<AnswerContext, 'view' | 'visible'>, query: Query) {
  const isFiltered = (query.namespace ?? query.namespaceSelector) !== undefined;
  return { ...query, visible: asking.visible, namespaces: isFiltered ? chooseNamespaces(asking, query) : undefined };
}

// Findings catch up with the live view, so the view is read after they have come.
export const MAP_ANSWERS = {
  async overview(context, query) {
    const chosen = chooseNamespaces(context, query);
    return { ...(await risksOf(context, FIRST_SCREEN_ITEMS, chosen)), ...overviewOf(context.view, chosen) };
  },

  async map({ view, visible, usage, findings, run }, query) {
    const judged = await findings();
    return run(mapNodes(view.fork(), usage, judged, withNamespaces({ view, visible }, query)));
  },

  async 'map/pods'({ view, visible, findings, run }, query) {
    const judged = await findings();
    return run(podsOnNodes(view.fork(), judged, withNamespaces({ view, visible }, query)));
  },

  async 'map/packing'({ view, visible, usage, findings, cached, run }, query) {
    const typicalPod = await cached({ name: 'typical-pod', dependsOnlyOnView: true, isSameForAll: true }, (forked) =>
      forked.run(typicalPodOf(forked.view)),
    );
    const judged = await findings();
    return run(
      packedNodes(view.fork(), { usage, findings: judged, typicalPod }, withNamespaces({ view, visible }, query)),
    );
  },

  'workloads/{namespace}/{kind}/{name}/zones': ({ view }, { namespace, kind, name }) => ({
    zones: replicasByZone(view, describeWorkload(view, requireWorkload(view, { namespace, kind, name })).byNode),
  }),

  search: ({ view, visible, run }, { text, limit }) => run(searchNames(view.fork(), text, limit, visible)),
} satisfies AnswerFunctions;
