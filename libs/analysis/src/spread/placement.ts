import {
  hasSpread,
  isReplica,
  newestRevision,
  type ClusterView,
  type NodeRecord,
  type PodRecord,
  type Revision,
  type WorkloadRef,
} from '@bayplan/cluster';
import { compareText, groupBy, sumOf } from '@bayplan/common';
import { domainsOf, eligibleNodes } from './eligible-nodes';
import type { Topology } from './topology';

type Replica = PodRecord & { readonly node: string };

/** Where a workload's replicas are, and where they could be. */
export interface Placement {
  readonly workload: WorkloadRef;
  /** Of all revisions, by name. */
  readonly replicas: readonly Replica[];
  readonly revision: Revision | undefined;
  /** For the newest revision. */
  readonly eligible: readonly NodeRecord[];
  /** False for DaemonSets and batch work. */
  readonly hasSpread: boolean;
}

export interface Spread {
  /** Only domains that hold a replica, the fullest first and then by name. */
  readonly byDomain: ReadonlyMap<string, readonly Replica[]>;
  /** Replicas on nodes without a domain are left out of everything here. */
  readonly replicas: number;
  readonly eligibleDomains: ReadonlySet<string>;
  /** Those that are eligible or hold a replica. */
  readonly domainCount: number;
  readonly evenShare: number;
  /** The fullest domain's replicas less the emptiest's. */
  readonly skew: number;
  readonly worst: { readonly domain: string; readonly replicas: readonly Replica[] } | undefined;
}

export const KINDS_WITHOUT_SPREAD = new Set(['DaemonSet', 'Job', 'CronJob']);

/** A workload's pods share a namespace, and no two share a name, so one comparison does where `byName` makes four. */
const inNameOrder = (a: PodRecord, b: PodRecord) => (a.name < b.name ? -1 : 1);

/** In no particular order, and without a look at the nodes that they could use. */
export function replicasOf(view: ClusterView, workload: WorkloadRef): { replicas: Replica[]; spreading: boolean } {
  const pods = [...view.podsOf(workload)];
  const spreading = !KINDS_WITHOUT_SPREAD.has(workload.kind) && (pods.length === 0 || pods.some(hasSpread));
  // An operator may own a Job beside its replicas.
  const replicas = pods.filter((pod): pod is Replica => isReplica(view, pod) && (!spreading || hasSpread(pod)));
  return { replicas, spreading };
}

export function placementOf(view: ClusterView, workload: WorkloadRef): Placement {
  const { replicas, spreading } = replicasOf(view, workload);
  const revision = newestRevision(view, workload);
  return {
    workload,
    replicas: replicas.sort(inNameOrder),
    revision,
    eligible: revision && spreading ? eligibleNodes(view, revision.spec) : [],
    hasSpread: spreading,
  };
}

export function spreadOf(view: ClusterView, { replicas, eligible }: Placement, topology: Topology): Spread {
  const groups = groupBy(replicas, (replica) => {
    const node = view.node(replica.node);
    return node && topology.domainOf(node);
  });
  const held = [...groups].sort(([a, inA], [b, inB]) => inB.length - inA.length || compareText(a, b));
  const eligibleDomains = domainsOf(eligible, topology);
  const domainCount = eligibleDomains.size + held.filter(([domain]) => !eligibleDomains.has(domain)).length;
  const total = sumOf(held, ([, pods]) => pods.length);
  const [fullest] = held;
  const fewest = domainCount > held.length ? 0 : (held.at(-1)?.[1].length ?? 0);
  return {
    byDomain: new Map(held),
    replicas: total,
    eligibleDomains,
    domainCount,
    evenShare: domainCount && Math.ceil(total / domainCount),
    skew: (fullest?.[1].length ?? 0) - fewest,
    worst: fullest && { domain: fullest[0], replicas: fullest[1] },
  };
}

export const countsOf = ({ byDomain }: Spread): Record<string, number> =>
  Object.fromEntries([...byDomain].map(([domain, replicas]) => [domain, replicas.length]));
