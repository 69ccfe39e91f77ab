// Records that Bayplan makes itself, so that every analysis finds them in its view. No API serves them.
import type { Metadata } from '../parts/metadata';
import type { Labels, ResourceList } from '../values/types';
import type { Taint } from './node';

export type Autoscaler = 'karpenter' | 'cluster-autoscaler';

/** What the configuration says of a pool, named as in its nodes' labels. It counts where no autoscaler's object does. */
export interface ConfiguredPoolRecord extends Metadata {
  readonly kind: 'ConfiguredPool';
  /** In nodes, over all its zones. */
  readonly minSize: number;
  readonly maxSize: number;
  /** By default Karpenter if its nodes have Karpenter's label, and otherwise cluster-autoscaler. */
  readonly autoscaler?: Autoscaler;
  /** Where it can add nodes. By default, where it has or had any. */
  readonly zones?: readonly string[];
  /** A new node. Without it, new nodes are like those that the pool has or had. */
  readonly shape?: {
    readonly allocatable: ResourceList;
    readonly labels?: Labels;
    readonly taints?: readonly Taint[];
  };
}

/** The last node of one pool, instance type, capacity type and zone that has left the cluster. It has that node's labels. */
export interface PastNodeRecord extends Metadata {
  readonly kind: 'PastNode';
  /** The node's own name, by which a node group may be known. */
  readonly node: string;
  readonly allocatable: ResourceList;
  readonly capacity?: ResourceList;
  readonly taints: readonly Taint[];
  readonly kubeletVersion?: string;
  /** See `startupOf`. */
  readonly startupMs?: number;
  readonly goneAt: number;
}

export type PriceSource = 'configuration' | 'opencost' | 'karpenter' | 'demo';

/** What one kind of node costs. A field that is left out matches any node. */
export interface NodePrice {
  readonly instanceType?: string;
  readonly capacityType: string;
  readonly zone?: string;
  /** See `sizeOfMachine`. */
  readonly size?: string;
  readonly hourly: number;
}

/** What a core, a GiB of memory and a GPU cost an hour. */
export interface ResourcePrices {
  readonly capacityType: string;
  readonly core: number;
  readonly gib: number;
  readonly gpu?: number;
}

/** A cluster has at most one, so its amounts never mix sources or currencies. */
export interface PriceListRecord extends Metadata {
  readonly kind: 'PriceList';
  readonly source: PriceSource;
  /** As in ISO 4217. */
  readonly currency: string;
  readonly nodePrices: readonly NodePrice[];
  /** By name, the hourly prices of nodes that differ from others of their kind. */
  readonly exceptions?: Readonly<Record<string, number>>;
  /** For nodes that have no price of their own. */
  readonly resourcePrices?: readonly ResourcePrices[];
}
