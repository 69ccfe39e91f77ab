import { computed, reactive } from 'vue';
import { useQuery } from '../url/query';
import type { Focus } from './camera';
import { METRIC_NAMES } from './colouring';

export const GROUPINGS: Readonly<Record<string, string>> = {
  zone: 'zone',
  pool: 'pool',
  instanceType: 'instance type',
};

/** As in `240@node-a`. */
export const formatFocus = (focus: Focus | undefined): string => (focus ? `${focus.pitch}@${focus.node}` : '');

export function parseFocus(text: string): Focus | undefined {
  const [, pitch, node] = /^(\d{1,4})@(.+)$/.exec(text) ?? [];
  return node ? { node, pitch: Number(pitch) } : undefined;
}

/** The map's view state, which is all in the URL. */
export function useMapSettings() {
  const [zoom, group] = [useQuery('zoom'), useQuery('group', 'zone')];
  return reactive({
    groupBy: computed({
      get: () => (Object.hasOwn(GROUPINGS, group.value) || /^label:./.test(group.value) ? group.value : 'zone'),
      set: (value) => {
        group.value = value;
        zoom.value = '';
      },
    }),
    metric: useQuery('colour', 'cpu', METRIC_NAMES),
    view: useQuery('view', 'map', ['map', 'packing', 'table']),
    labelSelector: useQuery('labels'),
    nodeSelector: useQuery('node-labels'),
    search: useQuery('search'),
    focus: computed({ get: () => parseFocus(zoom.value), set: (focus) => (zoom.value = formatFocus(focus)) }),
  });
}
