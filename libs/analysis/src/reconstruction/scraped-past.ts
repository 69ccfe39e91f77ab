import type { PodRecord, ResourceList, Taint } from '@bayplan/cluster';

/** A binding that Bayplan did not see. */
export interface PastBinding {
  readonly pod: PodRecord;
  /** The scheduler decided between these two times, which are whole seconds. The pod was bound in the last second. */
  readonly from: number;
  readonly to: number;
  /** Those that count on each node, `pods` among them. */
  readonly resources: readonly string[];
  /** The names of the controllers whose pods belong to the pod's workload. */
  readonly owners: readonly string[];
}

/** `throughout`: in every scrape from the last before the decision to the first after it, with none missed. */
export type Held = 'throughout' | 'sometimes';

export interface ScrapedNode {
  readonly name: string;
  /** Undefined where the scrapes show several nodes of this name. */
  readonly createdAt: number | undefined;
  /** It was scraped on both sides of the decision, and all along in between. */
  readonly isCovered: boolean;
  readonly cordoned?: Held;
  readonly notReady?: Held;
  /** In every scrape up to the binding. */
  readonly wasNotReadyBefore: boolean;
  readonly taints: readonly { readonly taint: Taint; readonly held: Held }[];
  /** The most that any scrape shows. */
  readonly allocatable: ResourceList;
  /** By the pods that were bound before the decision, and had not ended after it. It leaves out init containers. */
  readonly surelyRequested: ResourceList;
  /** Also by those that came in the second of the binding, or ended between the scrapes. */
  readonly likelyRequested: ResourceList;
}

/** A pod of the same workload that may have had a node by then. */
export interface ScrapedPeer {
  readonly uid: string;
  readonly name: string;
  readonly node: string;
  readonly owner: string;
  /** Whether it had begun to terminate, or had ended, by the scrape before the decision or by the one after it. */
  readonly left?: 'before' | 'around';
}

/** What the scrapes around one binding show. */
export interface Scrapes {
  readonly intervalMs: number;
  /** The first scrape to show the binding is the one that should. If not, a clock or the exporter is off. */
  readonly isInStep: boolean;
  /** The end of the period that was read. */
  readonly until: number;
  /** A node that is not here is unknown, since the scrapes of one shard may be missing. */
  readonly nodes: readonly ScrapedNode[];
  readonly peers: readonly ScrapedPeer[];
  /** The most replicas that the pod's ReplicaSet wanted. */
  readonly wantedReplicas?: number;
  /** By the pod's containers, which may have been resized since. */
  readonly asked: ResourceList;
  /** A clause on what could not be read, such as a series that is not kept. */
  readonly lack: string | undefined;
}

export interface NoScrapes {
  /** A clause, such as "Prometheus did not answer in time". */
  readonly why: string;
}

/** What a monitoring system kept of the cluster's objects. It rejects only when the signal aborts. */
export interface ScrapedPast {
  around(binding: PastBinding, signal?: AbortSignal): Promise<Scrapes | NoScrapes>;
}
