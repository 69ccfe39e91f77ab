import type { MapFilter, MapPod, PackedNode } from '@bayplan/api/map';
import { refThrottled } from '@vueuse/core';
import { computed, ref, type Ref } from 'vue';
import { clusterQuery, request } from '../data/api';
import { useCluster } from '../data/cluster';
import { useLive } from '../data/use-api';
import { withOthers } from './others';

/** Even with the longest names, a request stays within the 8 kB that proxies allow. */
const NODES_PER_REQUEST = 25;

/** The question's address for each batch of the nodes that are on the screen, whose names are joined by commas. */
function useBatches<Name extends 'map/pods' | 'map/packing'>(
  name: Name,
  shown: Ref<string>,
  filterOf: () => MapFilter,
) {
  const cluster = useCluster();
  const wanted = refThrottled(shown, 150, true);
  const queryFor = (nodes: string) =>
    clusterQuery<'map/pods' | 'map/packing'>(cluster.name, name, { ...filterOf(), at: cluster.at, nodes });
  return {
    key: () => (wanted.value ? queryFor(wanted.value) : undefined),
    batches() {
      const names = wanted.value.split(',');
      return Array.from({ length: Math.ceil(names.length / NODES_PER_REQUEST) }, (_, index) =>
        queryFor(names.slice(index * NODES_PER_REQUEST, (index + 1) * NODES_PER_REQUEST).join(',')),
      ) as ReturnType<typeof clusterQuery<Name>>[];
    },
  };
}

/** The pods of just those nodes that are drawn large enough to name them. */
export function useNamedPods(filterOf: () => MapFilter) {
  const shown = ref('');
  const { key, batches } = useBatches('map/pods', shown, filterOf);
  const loaded = useLive(key, (_key, signal) => Promise.all(batches().map((url) => request(url, { signal }))), {
    topics: ['objects', 'findings'],
  });
  const items = () => loaded.data?.flatMap((batch) => batch.items);
  return {
    show: (nodes: readonly string[]) => (shown.value = nodes.join(',')),
    byNode: computed(() => new Map<string, MapPod[]>(items()?.map((item) => [item.node, withOthers(item)]))),
  };
}

/** The packing of just those nodes that are on the screen. */
export function usePackedNodes(namesOf: () => readonly string[], filterOf: () => MapFilter) {
  const shown = computed(() => namesOf().join(','));
  const { key, batches } = useBatches('map/packing', shown, filterOf);
  const loaded = useLive(key, (_key, signal) => Promise.all(batches().map((url) => request(url, { signal }))), {
    intervalMs: 2000,
  });
  const items = () => loaded.data?.flatMap((batch) => batch.items);
  return {
    loaded,
    byNode: computed(
      () => new Map<string, PackedNode>(items()?.map((item) => [item.node, { ...item, pods: withOthers(item) }])),
    ),
  };
}
