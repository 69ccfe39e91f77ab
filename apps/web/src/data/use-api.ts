import type { Topic } from '@bayplan/api/feed';
import type { ClusterQuestion, ItemOf, PagedQuestion, ParametersOf, ResponseTo } from '@bayplan/api/questions';
import { useIntervalFn } from '@vueuse/core';
import { ref, watch, watchEffect } from 'vue';
import { useQuery, useShownCount } from '../url/query';
import { clusterQuery, request, requestFirst } from './api';
import { useCluster } from './cluster';
import { CHECKING, reportDoubt } from './freshness';
import { useLoader, type Rationing, type Resource } from './resource';

export interface Refreshing {
  /** The news that makes it out of date. The default is all. */
  readonly topics?: readonly Topic[];
  /** The least time between refreshes. */
  readonly intervalMs?: number;
  /** Also refreshes this often, for what changes without news, such as a delivery. */
  readonly pollMs?: number;
  /** For an answer whose cost grows to many seconds in a large cluster. */
  readonly whenLarge?: Rationing;
}

/** Up to here, the costliest answers take a few seconds. */
const MAX_SMALL_NODES = 300;

const isLarge = ({ status }: ReturnType<typeof useCluster>) => status.nodes > MAX_SMALL_NODES;

/** A loader that the feed refreshes, for as long as the present is being viewed. */
export function useLive<T, Key extends string>(
  keyOf: () => Key | undefined,
  load: (key: Key, signal: AbortSignal) => Promise<T>,
  { topics, intervalMs, pollMs, whenLarge }: Refreshing = {},
): Resource<T> {
  const cluster = useCluster();
  const loader = useLoader(keyOf, load, {
    intervalMs,
    isFixed: () => cluster.at !== undefined,
    rationing: () => (isLarge(cluster) ? whenLarge : undefined),
  });
  // One instant's answer stays on show until the next one's comes.
  const shownAt = ref(cluster.at);
  watchEffect(() => loader.loading || (shownAt.value = cluster.at), { flush: 'post' });
  reportDoubt(() => (loader.data !== undefined && shownAt.value !== cluster.at ? CHECKING : undefined));
  cluster.onNews((news) => {
    // The past is judged by the rules and objectives of today.
    const isOutdated = cluster.at
      ? news.includes('config') && topics?.length !== 0
      : news.some((topic) => topics?.includes(topic) ?? true);
    if (isOutdated) loader.invalidate();
  });
  if (pollMs) useIntervalFn(() => cluster.at || document.hidden || loader.invalidate(), pollMs);
  return loader;
}

export interface Abridgeable<T> extends Resource<T> {
  /** Asks again, for the whole answer. */
  loadWhole(): void;
}

/** Like `useLive`, for an answer that has megabytes in a large cluster, and is at first abridged there. */
export function useAbridged<T>(
  keyOf: () => string | undefined,
  load: (abridge: 'true' | undefined, signal: AbortSignal) => Promise<T>,
  refreshing: Refreshing,
): Abridgeable<T> {
  const cluster = useCluster();
  let wantsWhole = false;
  watch(keyOf, () => (wantsWhole = false), { flush: 'sync' });
  const abridge = () => (isLarge(cluster) && !wantsWhole ? 'true' : undefined);
  const resource = useLive(keyOf, (_key, signal) => load(abridge(), signal), refreshing);
  function loadWhole() {
    wantsWhole = true;
    resource.reload();
  }
  return Object.assign(resource, { loadWhole });
}

/** The instant being viewed is added, so a question that takes none has to say `at: undefined`. */
type Accepted<Name extends ClusterQuestion> = ParametersOf<Name> &
  ('at' extends keyof ParametersOf<Name> ? unknown : { at: undefined });

/** TypeScript alone would let a function return a parameter that the question does not have, and the server refuses. */
type Exactly<Given, Name extends ClusterQuestion> = Given & {
  [Key in Exclude<keyof Given, keyof Accepted<Name>>]: never;
};

function useQueryOf<Name extends ClusterQuestion>(name: Name, parametersOf: () => ParametersOf<Name> | undefined) {
  const cluster = useCluster();
  return () => {
    const parameters = parametersOf();
    return parameters ? clusterQuery(cluster.name, name, Object.assign({ at: cluster.at }, parameters)) : undefined;
  };
}

/** Asks about the current cluster, at the instant being viewed. Nothing is asked while the parameters are undefined. */
export function useApi<Name extends ClusterQuestion, const Given extends Accepted<Name>>(
  name: Name,
  parametersOf: () => Exactly<Given, Name> | undefined,
  refreshing?: Refreshing,
): Resource<ResponseTo<Name>> {
  return useLive(useQueryOf(name, parametersOf), (query, signal) => request(query, { signal }), refreshing);
}

/** Like `useApi`, for a question that takes `abridge`. */
export function useAbridgedApi<Name extends 'failure-matrix' | 'capacity/consolidation'>(
  name: Name,
  parametersOf: () => ParametersOf<Name> | undefined,
  refreshing: Refreshing,
): Abridgeable<ResponseTo<Name>> {
  const cluster = useCluster();
  return useAbridged(
    useQueryOf(name, parametersOf),
    (abridge, signal) =>
      request(clusterQuery(cluster.name, name, Object.assign({ at: cluster.at, abridge }, parametersOf())), { signal }),
    refreshing,
  );
}

/** Like `useApi`, with the items of every page, or as many as `limit` says. */
export function useAllPages<Name extends ClusterQuestion & PagedQuestion, const Given extends Accepted<Name>>(
  name: Name,
  parametersOf: () => Exactly<Given, Name> | undefined,
  refreshing?: Refreshing,
): Resource<ItemOf<Name>[]> {
  const limitOf = (query: string) => Number(new URLSearchParams(query.split('?')[1]).get('limit') ?? Infinity);
  return useLive(
    useQueryOf(name, parametersOf),
    async (query, signal) => (await requestFirst(query, limitOf(query), signal)).items,
    refreshing,
  );
}

/** Like `useAllPages`, for a table that sorts itself. It stops after `count` items, until `loadAll` is called. */
export function useFirstItems<Name extends ClusterQuestion & PagedQuestion, const Given extends Accepted<Name>>(
  name: Name,
  parametersOf: () => Exactly<Given, Name> | undefined,
  count: number,
  refreshing?: Refreshing,
) {
  const reach = useQuery(`show-${name.slice(name.lastIndexOf('/') + 1)}`);
  const limit = () => (reach.value === 'all' ? Infinity : count);
  const queryOf = useQueryOf(name, () => {
    const parameters = parametersOf();
    return parameters ? { ...parameters, limit: limit() } : undefined;
  });
  const list = useLive(queryOf, (query, signal) => requestFirst(query, limit(), signal), refreshing);
  return { list, loadAll: () => (reach.value = 'all') };
}

/** Like `useApi`, with the first items of a list that may have no end, and more of them on demand. */
export function usePages<Name extends ClusterQuestion & PagedQuestion, const Given extends Accepted<Name>>(
  name: Name,
  parametersOf: () => Exactly<Given, Name> | undefined,
  pageSize: number,
  refreshing?: Refreshing,
) {
  const count = useShownCount(name, pageSize);
  const queryOf = useQueryOf(name, () => {
    const parameters = parametersOf();
    return parameters ? { ...parameters, limit: count.value } : undefined;
  });
  const list = useLive(queryOf, (query, signal) => requestFirst(query, count.value, signal), refreshing);
  return { list, showMore: () => (count.value += Math.max(pageSize, 50)) };
}
