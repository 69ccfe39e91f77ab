import { memoise } from '@bayplan/common';
import type { NodeRecord } from '../kinds/node';
import type { PodRecord } from '../kinds/pod';
import { isFinished, isTerminating } from '../objects/pods';
import { rosterOf, rowsOf } from './node-roster';

export const NO_ROW = -1;

/** Unread changes keep replaced records alive. A small set is as quickly read anew. */
const MAX_UNREAD = { changes: 256, share: 1 / 8 };

/** Parallel to the pods: where each one's node is in `nodes()`, or `NO_ROW`. */
export interface PodRows {
  readonly all: readonly number[];
  /** Also `NO_ROW` for a pod that is terminating. */
  readonly active: readonly number[];
}

interface Rows extends PodRows {
  /** Weakly: a quiet workload must not keep alive the nodes of long ago, and all that is cached for them. */
  readonly roster: WeakRef<readonly NodeRecord[]>;
  readonly all: number[];
  readonly active: number[];
}

interface Step {
  readonly earlier: BoundPods;
  readonly leaving: PodRecord | undefined;
  readonly coming: PodRecord | undefined;
  /** How many more steps may go unread. */
  readonly slack: number;
}

const refTo = memoise((roster: readonly NodeRecord[]) => new WeakRef(roster));

const isBound = (pod: PodRecord) => pod.node !== undefined && !isFinished(pod);

function addRow({ all, active }: Rows, byName: ReadonlyMap<string | undefined, number>, pod: PodRecord): void {
  const row = byName.get(pod.node) ?? NO_ROW;
  all.push(row);
  active.push(isTerminating(pod) ? NO_ROW : row);
}

/**
 * The bound, unfinished pods of a set, in no particular order. It never changes, and the next is made from it, so
 * placing one more of 5,000 replicas need not look the others up again.
 */
export class BoundPods {
  static readonly NONE = new BoundPods();

  #pods: readonly PodRecord[] = [];
  #rows: Rows | undefined;
  /** Until it is first read. */
  #step: Step | undefined;

  static among(this: void, members: Iterable<PodRecord>): BoundPods {
    const bound = new BoundPods();
    bound.#pods = [...members].filter(isBound);
    return bound;
  }

  /** Once one member has given way to another. Undefined where it is better made anew. */
  static after(this: void, earlier: BoundPods, before?: PodRecord, after?: PodRecord): BoundPods | undefined {
    const leaving = before && isBound(before) ? before : undefined;
    const coming = after && isBound(after) ? after : undefined;
    if (!leaving && !coming) return earlier;
    const slack = earlier.#step?.slack ?? Math.min(MAX_UNREAD.changes, 1 + earlier.#pods.length * MAX_UNREAD.share);
    if (slack < 1) return undefined;
    const next = new BoundPods();
    next.#step = { earlier, leaving, coming, slack: slack - 1 };
    return next;
  }

  /** Once several members have gone, and others have come. */
  static with(this: void, earlier: BoundPods, removed: Iterable<PodRecord>, added: Iterable<PodRecord>): BoundPods {
    let latest = earlier;
    const step = (leaving: PodRecord | undefined, coming: PodRecord | undefined) => {
      const next = new BoundPods();
      next.#step = { earlier: latest, leaving, coming, slack: 0 };
      latest = next;
    };
    for (const pod of removed) if (isBound(pod)) step(pod, undefined);
    for (const pod of added) if (isBound(pod)) step(undefined, pod);
    return latest;
  }

  get pods(): readonly PodRecord[] {
    if (this.#step) this.#catchUp(this.#step);
    return this.#pods;
  }

  rowsIn(nodes: readonly NodeRecord[]): PodRows {
    // Other forks start from the same set, and then find its rows known.
    let known = this.#step?.earlier;
    while (known && known.#step) known = known.#step.earlier;
    known?.rowsIn(nodes);
    const { pods } = this;
    const roster = refTo(rosterOf(nodes));
    if (this.#rows?.roster === roster) return this.#rows;
    const rows: Rows = { roster, all: [], active: [] };
    const byName = rowsOf(nodes);
    for (const pod of pods) addRow(rows, byName, pod);
    return (this.#rows = rows);
  }

  #catchUp(last: Step): void {
    const steps = [last];
    let known = last.earlier;
    for (; known.#step; known = known.#step.earlier) steps.push(known.#step);
    const [pods, from] = [known.#pods.slice(), known.#rows];
    const roster = from?.roster.deref();
    const rows = from && roster && { roster: from.roster, all: from.all.slice(), active: from.active.slice() };
    for (const { leaving, coming } of steps.reverse()) {
      const at = leaving ? pods.indexOf(leaving) : -1;
      if (at >= 0) for (const list of [pods, rows?.all, rows?.active]) list?.splice(at, 1);
      if (coming) pods.push(coming);
      if (coming && rows) addRow(rows, rowsOf(roster), coming);
    }
    [this.#pods, this.#rows, this.#step] = [pods, rows, undefined];
  }
}
