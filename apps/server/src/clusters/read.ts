import type { Caller } from '@bayplan/api/access';
import { EVERY_NAMESPACE, type NamespaceSet } from '@bayplan/common';
import type { ObservedCluster } from './observed-cluster';

/** Who asks about which cluster and when. Every read takes one. */
export interface Read {
  readonly cluster: ObservedCluster;
  /** Undefined for the present. */
  readonly at: number | undefined;
  readonly caller: Caller;
  /** What the caller may see of the cluster. Callers who see the same get equal answers. */
  readonly visible: NamespaceSet;
  /** Aborts when nobody waits for the answer any more. */
  readonly signal: AbortSignal;
}

/** A read of the present that Bayplan makes for itself, as for an alert. */
export const ownRead = (cluster: ObservedCluster, signal = new AbortController().signal): Read => ({
  cluster,
  at: undefined,
  caller: { name: null, role: 'viewer', via: 'none', grants: [] },
  visible: EVERY_NAMESPACE,
  signal,
});
