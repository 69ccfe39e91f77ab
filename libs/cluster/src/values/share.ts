import { sameContent } from '@bayplan/common';

const pool = new Map<string, WeakRef<object>>();
const unused = new FinalizationRegistry<string>((content) => {
  if (!pool.get(content)?.deref()) pool.delete(content);
});

/** The one object with this content. Sharing by template hash would be wrong: resizes and admission make siblings differ. */
export function share<T extends object>(value: T): T {
  const content = JSON.stringify(value);
  const known = pool.get(content)?.deref();
  if (known) return known as T;
  pool.set(content, new WeakRef(value));
  unused.register(value, content);
  return value;
}

const MAX_FAMILIES = 2000;

/**
 * `share` for values that come again soon, as siblings do in a list and one pod does in a watch. Comparing with the
 * last of the same family is cheaper than a look-up.
 */
export function sharer<T extends object>(): (value: T, family?: string) => T {
  const lastOf = new Map<string | undefined, T>();
  return (value, family) => {
    const last = lastOf.get(family);
    if (last && sameContent(last, value)) return last;
    if (lastOf.size >= MAX_FAMILIES) lastOf.clear();
    const shared = share(value);
    lastOf.set(family, shared);
    return shared;
  };
}

const MAX_INTERNED = 20_000;
const interned = new Map<string, string>();

/** One string for a name that many records hold, such as a node's. It saves memory, and a Map finds it sooner. */
export function intern(name: string): string {
  const known = interned.get(name);
  if (known !== undefined) return known;
  if (interned.size >= MAX_INTERNED) interned.clear();
  interned.set(name, name);
  return name;
}
