import type { ClusterRecord, ClusterView, NodeRecord, PodRecord } from '@bayplan/cluster';
import { finish, type Work } from '@bayplan/common';
import { DEFAULT_SCHEDULER_CONFIG, type SchedulerConfig } from './framework/config';
import { Cycle } from './framework/cycle';
import { Filtering, type PluginRefusal } from './filtering';
import { reservedClaims } from './plugins/dynamic-resources';
import { preempt, type Preemption, type PreemptionOptions } from './preemption';
import { unseenReasons } from './scheduler-message';
import { likelyRows, sampleSize } from './scoring';
import { boundVolumes } from './storage/provisioning';
import { unmodelledFor, type Unmodelled } from './unmodelled';

export interface Search {
  /** Only these nodes are candidates. The others still count as domains, and their pods still attract and repel. */
  readonly among?: Iterable<string>;
  /** Scores only as many feasible nodes as the real scheduler would, which is much faster in a large cluster. */
  readonly sample?: boolean;
}

/** Cheap questions about where a pod fits. It holds until the view changes. */
export class Fit {
  readonly #cycle: Cycle;
  readonly #filtering: Filtering;
  readonly #config: SchedulerConfig;
  #fitsNowhere = false;

  constructor(view: ClusterView, pod: PodRecord, config: SchedulerConfig) {
    this.#cycle = new Cycle(view, pod, config);
    this.#filtering = new Filtering(this.#cycle);
    this.#config = config;
  }

  admits(nodeName: string): boolean {
    const row = this.#cycle.table.rowOf(nodeName);
    return row !== undefined && this.#filtering.admits(row);
  }

  /** Every failing filter, in the order in which they run. */
  refusals(nodeName: string): PluginRefusal[] {
    const row = this.#cycle.table.rowOf(nodeName);
    return row === undefined ? [] : this.#filtering.refusals(row);
  }

  /** Stops at the first node that fits. */
  first(among?: Iterable<string>): string | undefined {
    return this.#names(this.#find(this.#rows(among), 1))[0];
  }

  feasible(among?: Iterable<string>): string[] {
    return this.#names(this.#find(this.#rows(among), Infinity));
  }

  /** The nodes that the scheduler may choose, by name: those that tie for the highest score. */
  best(search?: Search): string[] {
    return this.bestNodes(search).map(({ name }) => name);
  }

  bestNodes({ among, sample }: Search = {}): NodeRecord[] {
    const { table, view, pod } = this.#cycle;
    const rows = this.#rows(among);
    const nominee = table.rowOf(pod.nominatedNode);
    if (nominee !== undefined && rows.includes(nominee) && this.#filtering.admits(nominee))
      return this.#nodes([nominee]);
    const most = sample ? sampleSize(this.#cycle) : Infinity;
    // The scheduler goes on from where it last stopped. The revision moves the start likewise, and repeatably.
    const start = sample ? ((view.revision * most) % rows.length) | 0 : 0;
    return this.#nodes(likelyRows(this.#cycle, this.#find(rows, most, start)));
  }

  /** Where nothing fits, the scheduler's "0/5 nodes are available: ..." sentence. */
  message(): string | undefined {
    return this.first() === undefined ? this.#filtering.message() : undefined;
  }

  /** What bears on whether the pod can go to this node, and was not read or is not modelled. */
  unmodelled(nodeName?: string): Unmodelled[] {
    return unmodelledFor(this.#cycle, this.#config, nodeName);
  }

  /** The claims and volumes that change when the pod is bound to the node. */
  claimsBoundOn(node: NodeRecord): ClusterRecord[] {
    return [...boundVolumes(this.#cycle, node), ...reservedClaims(this.#cycle)];
  }

  /** See `unseenReasons`. */
  unseenReasons(): string[] {
    const { pod, table } = this.#cycle;
    return unseenReasons(pod, table.nodes, (name) => this.refusals(name));
  }

  /** Whether any node has a pod of lower priority. Where none has, preemption need not be asked. */
  outranksAnyPod(): boolean {
    return this.#cycle.outranksAnyPod();
  }

  /** Where nothing fits, what the scheduler does next. */
  preemption(options: PreemptionOptions = {}): Work<Preemption> {
    return preempt(this.#filtering, options);
  }

  /** Where nothing fits, whether preemption would make room. */
  canPreempt(): boolean {
    return this.outranksAnyPod() && 'victims' in finish(this.preemption({ stopAt: 'first' }));
  }

  #rows(among: Iterable<string> | undefined): readonly number[] {
    const { table } = this.#cycle;
    const { pins } = this.#filtering;
    // A DaemonSet's pod has one node, and a new node brings such pods by the dozen.
    const names = among ?? (pins?.size === 1 ? pins : undefined);
    return names
      ? Array.from(names, (name) => table.rowOf(name)).filter((row) => row !== undefined)
      : table.visitingOrder;
  }

  #find(rows: readonly number[], most: number, start = 0): number[] {
    if (this.#fitsNowhere) return [];
    const found = this.#filtering.firstAdmitted(rows, start, Math.min(most, rows.length));
    this.#fitsNowhere = found.length === 0 && rows === this.#cycle.table.visitingOrder;
    return found;
  }

  #nodes(rows: readonly number[]): NodeRecord[] {
    const nodes: NodeRecord[] = [];
    // A typed array sorts many rows sooner, but is dear to make.
    for (const row of rows.length > 32 ? new Int32Array(rows).sort() : rows.toSorted((a, b) => a - b))
      nodes.push(this.#cycle.table.node(row));
    return nodes;
  }

  #names(rows: readonly number[]): string[] {
    return this.#nodes(rows).map(({ name }) => name);
  }
}

/** A pod that is in the view does not count itself. */
export const fitOf = (view: ClusterView, pod: PodRecord, config = DEFAULT_SCHEDULER_CONFIG): Fit =>
  new Fit(view, pod, config);
