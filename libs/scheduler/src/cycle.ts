import {
  groupBy,
  isFinished,
  loadOf,
  type ClusterView,
  type NodeLoad,
  type PodRecord,
  type PodSpec,
} from '@bayplan/cluster';
import { DEFAULT_PROFILE, profileNamed, type Profile, type SchedulerConfig } from './config';
import { tableOf, type NodeTable } from './node-table';
import { releaseOf, type Release } from './release';

/** One attempt to place one pod: all that plugins may read. Nodes are rows of `table`. */
export class Cycle {
  readonly spec: PodSpec;
  readonly table: NodeTable;
  readonly profile: Profile;
  readonly release: Release;
  /** The view's own record of the pod, which must not stand in its way. */
  readonly #self: PodRecord | undefined;
  readonly #loads: readonly NodeLoad[];
  readonly #loadsWithNominated = new Map<number, NodeLoad>();

  constructor(
    readonly view: ClusterView,
    readonly pod: PodRecord,
    config: SchedulerConfig,
  ) {
    this.spec = pod.spec;
    this.table = tableOf(view.nodes());
    this.profile = profileNamed(config, pod.spec.schedulerName) ?? profileNamed(config) ?? DEFAULT_PROFILE;
    this.release = releaseOf(view);
    this.#self = view.get('Pod', pod.namespace, pod.name);
    this.#loads = view.loads();

    const ownRow = this.table.rowOf(this.#self?.node);
    if (ownRow !== undefined) {
      this.#loads = this.#loads.with(ownRow, loadOf(this.load(ownRow).pods.filter((it) => it !== this.#self)));
    }

    const ahead = [...view.nominatedPods()].filter(
      (other) => other !== this.#self && (other.spec.priority ?? 0) >= (pod.spec.priority ?? 0),
    );
    for (const [row, pods] of groupBy(ahead, (other) => this.table.rowOf(other.nominatedNode))) {
      this.#loadsWithNominated.set(row, loadOf([...this.load(row).pods, ...pods]));
    }
  }

  load(row: number): NodeLoad {
    const load = this.#loads[row];
    if (!load) throw new RangeError(`No node in row ${row}`);
    return load;
  }

  /** Filters also leave room for the pods of equal or higher priority that are nominated to the node. */
  loadWithNominated(row: number): NodeLoad {
    return (this.#loadsWithNominated.size > 0 && this.#loadsWithNominated.get(row)) || this.load(row);
  }

  /** Where another pod counts; undefined where it counts nowhere. */
  rowOfPod(other: PodRecord): number | undefined {
    return other === this.#self || isFinished(other) ? undefined : this.table.rowOf(other.node);
  }

  /** Whether an object of this kind that the view lacks may exist all the same. */
  isUnread(kind: string): boolean {
    return this.view.info?.unreadKinds.includes(kind) ?? false;
  }
}
