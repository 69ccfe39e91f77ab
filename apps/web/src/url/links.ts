import { computed } from 'vue';
import { useRoute, useRouter, type RouteLocationRaw } from 'vue-router';
import { patched, patchQuery, textOf, type QueryPatch } from './query';
import { formatSubject, parseSubject, segmentsOf, type Subject } from './subject';
import { TEAM_KEYS } from './team';

const CARRIED = ['at', 'range', ...TEAM_KEYS];

export const clusterPath = (cluster: string, ...segments: string[]): string =>
  `/clusters/${[cluster, ...segments].map(encodeURIComponent).join('/')}`;

/** Links within the current cluster. They keep the instant that is being viewed, the scrubber's range and the team. */
export function useLinks() {
  const route = useRoute();
  const to = (segments: string[], query: QueryPatch = {}) => ({
    path: clusterPath(String(route.params['cluster']), ...segments),
    query: patched({}, { ...Object.fromEntries(CARRIED.map((key) => [key, textOf(route.query, key)])), ...query }),
  });
  return {
    to,
    page: (subject: Subject, query?: QueryPatch) => to([`${subject.type}s`, ...segmentsOf(subject)], query),
    /** The map with this selected. On the map itself, the rest of the view stays as it is. */
    onMap(subject: Subject, query: QueryPatch = {}): RouteLocationRaw {
      const patch = { select: formatSubject(subject), ...query };
      return route.name === 'map' ? { query: patched(route.query, patch) } : to(['map'], patch);
    },
  };
}

export function useSelection() {
  const [route, router] = [useRoute(), useRouter()];
  const text = computed(() => textOf(route.query, 'select') ?? '');
  return computed({
    get: () => parseSubject(text.value),
    set: (subject) => patchQuery(router, { select: subject && formatSubject(subject) }, true),
  });
}
