import type { Change, ClusterRecord, ClusterState, Fields, Kind, PlacementEvent, UsageSample } from '@bayplan/cluster';
import type { KubectlTarget } from '@bayplan/format';
import type { OtherUsage } from './other-usage';

export type Origin = 'cluster' | 'file' | 'demo';

/** Where a running source delivers what it sees. */
export interface Sink {
  /**
   * Every object of a kind. The source holds back that kind's changes until this resolves.
   * `skipped` has the `objectKey` of those that exist but could not be read: what is known of them stays.
   */
  list(kind: Kind, records: readonly ClusterRecord[], skipped?: ReadonlySet<string>): Promise<void>;
  /** Seen as it happened. Only the demo gives a `time`, to make up its past. */
  change(change: Change, time?: number): void;
  event(event: PlacementEvent, time?: number): void;
  usage(sample: UsageSample): void;
  /** Stops the view's clock at a file's present, or in the demo's made-up past. Undefined lets it run again. */
  setNow(time: number | undefined): void;
  /** Every kind that can be read is listed and watched. Resolves once the cluster has been analysed. */
  live(time?: number): Promise<void>;
  /**
   * The source is alive, and has delivered every change up to `confirmedAt`, by default the present.
   * A cluster also says so just before `live`.
   */
  contact(time?: number, confirmedAt?: number): void;
  /** Changes may be passing unseen, from the last contact until `live` is called again. */
  lost(reason: string): void;
  /** Something was skipped or is degraded. */
  warn(message: string): void;
  /** For the local log only: it may be what a credential plugin printed. */
  log(message: string): void;
  /** A warning no longer holds. */
  withdraw?(message: string): void;
}

/** A cluster read once, for a command. */
export interface Snapshot {
  readonly state: ClusterState;
  readonly usage: UsageSample | undefined;
  /** Oldest first. A cluster gives them only where they were asked for. */
  readonly events: readonly PlacementEvent[];
}

export interface ReadOptions {
  readonly usage: boolean;
  /** For what the metrics API does not give, or a file lacks. */
  readonly otherUsage?: (state: ClusterState) => ReturnType<OtherUsage>;
  /** Listing a cluster's Events is slow, since they are many and the API server does not cache them. */
  readonly events?: boolean;
  readonly warn: (message: string) => void;
  readonly progress?: (objects: number) => void;
  /** Given each record with the object that it was made from. */
  readonly onRecord?: (record: ClusterRecord, raw: Fields) => void;
  /** Likewise. The object has the fields of core/v1. */
  readonly onEvent?: (event: PlacementEvent, raw: Fields) => void;
}

export interface WatchOptions {
  readonly usageIntervalMs: number;
  /** For what the metrics API does not give, or a file lacks. */
  readonly otherUsage?: OtherUsage;
  readonly signal: AbortSignal;
  /** The clock for `confirmedAt`; by default the system's. */
  readonly now?: () => number;
}

export interface Source {
  readonly origin: Origin;
  /** The kubeconfig context, `in-cluster`, a file's name, or `demo`. */
  readonly name: string;
  readonly kubectlTarget?: KubectlTarget;
  /** For people, as in `context "prod" (https://10.0.0.1)`. */
  readonly description: string;

  /** Rejects with a UserError where the cluster cannot be reached or the input cannot be read. */
  read(options: ReadOptions): Promise<Snapshot>;
  /**
   * What the cluster's history is filed under: the UID of `kube-system`, or the server's address where that is
   * forbidden or missing. Rejects while the cluster cannot be reached.
   */
  identify(signal: AbortSignal): Promise<string>;
  /** Delivers until the signal aborts, through any outage. It can be called again afterwards. */
  watch(sink: Sink, options: WatchOptions): Promise<void>;
}
