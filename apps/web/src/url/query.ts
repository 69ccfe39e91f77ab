import { computed, type WritableComputedRef } from 'vue';
import { useRoute, useRouter, type LocationQuery, type Router } from 'vue-router';

/** An empty or undefined value takes its key out. */
export type QueryPatch = Record<string, string | undefined>;

export function patched(query: LocationQuery, patch: QueryPatch): LocationQuery {
  const merged = Object.entries({ ...query, ...patch });
  return Object.fromEntries(merged.flatMap(([key, value]) => (value ? [[key, value]] : [])));
}

export function textOf(query: LocationQuery, key: string): string | undefined {
  const value = query[key];
  return (Array.isArray(value) ? value[0] : value) || undefined;
}

/** A navigation takes a tick, so changes made together are merged, or the last would undo the others. */
const unapplied = new WeakMap<Router, { patch: QueryPatch; push: boolean }>();

/** With `push`, the browser's Back button undoes the change. */
export function patchQuery(router: Router, patch: QueryPatch, push = false): void {
  const earlier = unapplied.get(router);
  const change = { patch: { ...earlier?.patch, ...patch }, push: push || (earlier?.push ?? false) };
  unapplied.set(router, change);
  const { query, hash } = router.currentRoute.value;
  void router
    .push({ query: patched(query, change.patch), hash, replace: !change.push })
    .finally(() => unapplied.get(router) === change && unapplied.delete(router));
}

/** A piece of view state, kept in the URL. The fallback is left out of it, and stands in for what is not allowed. */
export function useQuery(key: string, fallback?: string): WritableComputedRef<string>;
export function useQuery<T extends string>(key: string, fallback: T, allowed: readonly T[]): WritableComputedRef<T>;
export function useQuery(key: string, fallback = '', allowed?: readonly string[]): WritableComputedRef<string> {
  const [route, router] = [useRoute(), useRouter()];
  return computed({
    get() {
      const value = textOf(route.query, key);
      return value !== undefined && (allowed?.includes(value) ?? true) ? value : fallback;
    },
    set: (value) => patchQuery(router, { [key]: value === fallback ? undefined : value }),
  });
}

/** As RFC 3339 in UTC. Undefined for what is no time. */
export function instantOf(query: LocationQuery, key: string): string | undefined {
  // A plus sign that was pasted without encoding arrives as a space.
  const time = Date.parse(textOf(query, key)?.replace(/ (\d\d:\d\d)$/, '+$1') ?? '');
  return Number.isNaN(time) ? undefined : new Date(time).toISOString();
}
