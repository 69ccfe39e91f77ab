import type { ClusterQueries } from './queries';

/** Keeps a result until the view changes. */
export function untilChanged<View extends ClusterQueries, T>(compute: (view: View) => T): (view: View) => T {
  const latest = new WeakMap<View, { readonly revision: number; readonly result: T }>();
  return (view) => {
    let known = latest.get(view);
    if (known?.revision !== view.revision)
      latest.set(view, (known = { revision: view.revision, result: compute(view) }));
    return known.result;
  };
}

/** For a result that may hold a fork, which would retain all that a live view goes on to replace. */
export function weaklyUntilChanged<View extends ClusterQueries, T extends object>(
  compute: (view: View) => T,
): (view: View) => T {
  const slotOf = untilChanged((_view: View): { kept?: WeakRef<T> } => ({}));
  return (view) => {
    const slot = slotOf(view);
    const known = slot.kept?.deref();
    if (known) return known;
    const result = compute(view);
    slot.kept = new WeakRef(result);
    return result;
  };
}
