import { typicalPodOf } from '@bayplan/analysis/capacity';
import { describeWorkload, requireWorkload } from '@bayplan/analysis/inventory';
import { mapNodes, overviewOf, packedNodes, podsOnNodes, replicasByZone, searchNames } from '@bayplan/analysis/map';
import { FIRST_SCREEN_ITEMS } from '@bayplan/api/risk-limits';
import type { AnswerFunctions } from './context';
import { risksOf } from './risks';

// Findings catch up with the live view, so the view is read after they have come.
export const MAP_ANSWERS = {
  overview: async (context, { namespace }) => ({
    ...(await risksOf(context, FIRST_SCREEN_ITEMS, namespace)),
    ...overviewOf(context.view, namespace),
  }),

  async map({ view, usage, findings, run }, query) {
    const judged = await findings();
    return run(mapNodes(view.fork(), usage, judged, query));
  },

  async 'map/pods'({ view, findings, run }, query) {
    const judged = await findings();
    return run(podsOnNodes(view.fork(), judged, query));
  },

  async 'map/packing'({ view, usage, findings, cached, run }, query) {
    const typicalPod = await cached({ name: 'typical-pod', dependsOnlyOnView: true }, (forked) =>
      forked.run(typicalPodOf(forked.view)),
    );
    const judged = await findings();
    return run(packedNodes(view.fork(), { usage, findings: judged, typicalPod }, query));
  },

  'workloads/{namespace}/{kind}/{name}/zones': ({ view }, { namespace, kind, name }) => ({
    zones: replicasByZone(view, describeWorkload(view, requireWorkload(view, { namespace, kind, name })).byNode),
  }),

  search: ({ view, run }, { text, limit }) => run(searchNames(view.fork(), text, limit)),
} satisfies AnswerFunctions;
