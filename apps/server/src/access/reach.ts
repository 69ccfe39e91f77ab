import { UnauthorizedException } from '@nestjs/common';
import type { Caller } from '@bayplan/api/access';
import { namespacesOf } from '@bayplan/api/grants';
import { namespacesMatching, type NamespaceSet } from '@bayplan/common';
import type { Clusters } from '../clusters/clusters';
import type { ObservedCluster } from '../clusters/observed-cluster';

export interface Reach {
  readonly cluster: ObservedCluster;
  readonly caller: Caller;
  readonly visible: NamespaceSet;
}

/** A cluster, and what the caller may see of it. One of which that is nothing is not found. */
export function reachOf(caller: Caller | undefined, clusters: Clusters, name: string): Reach {
  if (!caller) throw new UnauthorizedException('Sign in to ask about a cluster.');
  const cluster = clusters.named(name, (each) => namespacesOf(caller, each) !== undefined);
  return { cluster, caller, visible: namespacesOf(caller, name) ?? namespacesMatching([]) };
}
