import {
  classOf,
  closedRowsOf,
  rosterOf,
  rowsOf,
  type ClusterView,
  type NodeRecord,
  type PodRecord,
} from '@bayplan/cluster';
import { addToGroup, memoise, type Work } from '@bayplan/common';
import { hardRulesIn, type HardRules, type SchedulerConfig } from '@bayplan/scheduler';
import { likenessOf, replacementFor } from '@bayplan/simulator';
import { costOf, findBound, weightOf, type Bound } from './bound';
import { Room, type Shape } from './room';
import { argumentsFor, type Situation } from './rules';

/** Pods that are alike to the scheduler. What holds for the last of them to move holds for the others. */
interface Demand {
  readonly shape: Shape;
  readonly rules: HardRules;
}

interface Mover {
  readonly pod: PodRecord;
  readonly demand: Demand;
  /** Lower stages are placed first. Within a stage, any order is possible. */
  readonly stage: number;
}

interface Standing {
  /** The demand's last pod to move. */
  readonly last: Mover;
  /** One for each case. Absent while it is yet to be proved. */
  readonly bounds?: readonly Bound[];
  /** The bounds allow for every other pod going first. */
  readonly asIfLast?: boolean;
}

/** The stage of a pod that may move before all the others, or after them. */
const ANY_TIME = -Infinity;

/** A few nodes for each pod that moves are mostly proof enough, and in a large cluster far cheaper than all. */
const FEW_ROWS = { each: 2, least: 32 };

const regularRowsOf = memoise((roster: readonly NodeRecord[]) =>
  Uint8Array.from(roster, (node) => Number(classOf(node) === 'regular')),
);

const NO_RULES: HardRules = { apart: [], beside: [], spread: [] };
const rulesIn = ({ apart, beside, spread }: HardRules) => [...apart, ...beside, ...spread];
const latestStageOf = ({ stage }: Mover) => (stage === ANY_TIME ? Infinity : stage);

/**
 * Proves that pods which have to move will all find a node, in any order, and whichever feasible node the scheduler
 * picks for each. It never looks at scores. Failing to prove it does not show that a pod will be stranded.
 */
export class FitProof {
  readonly #room: Room;
  readonly #rulesOf: (pod: PodRecord) => HardRules;
  readonly #rows: ReadonlyMap<string | undefined, number>;
  /** By row: 1 where the node's room may be counted on. */
  readonly #open: Uint8Array;
  readonly #down: number[] = [];
  readonly #drained = new Set<number>();
  readonly #demands = new Map<string | Shape, Demand>();
  readonly #movers = new Map<PodRecord, Mover>();
  readonly #stagesByShape = new Map<Shape, number[]>();
  readonly #standings = new Map<Demand, Standing>();
  /** They take room, but are not proved to fit. */
  readonly #excused = new Set<PodRecord>();
  #stages = { first: 0, last: 0 };
  /** The likeliest to fail next. */
  #lastFailed: Demand | undefined;

  /** The view must not change while this is in use. */
  constructor(
    private readonly view: ClusterView,
    config: SchedulerConfig,
  ) {
    this.#room = new Room(view, config);
    this.#rulesOf = hardRulesIn(view, config);
    this.#rows = rowsOf(view.nodes());
    this.#open = regularRowsOf(rosterOf(view.nodes())).slice();
    for (const row of closedRowsOf(view.nodes())) {
      const node = view.nodes()[row];
      this.#open[row] = 0;
      if (node && !node.ready && node.taints.length > 0) this.#down.push(row);
    }
  }

  /** Pending pods that only other pods' places keep out may come to fit, and take room. They need not fit. */
  *allowFor(pending: Iterable<PodRecord>): Work<void> {
    const mayComeToFit = memoise(
      ({ shape, rules }: Demand) => rules !== NO_RULES && this.#usableRows(shape, 1).length > 0,
    );
    for (const pod of pending) {
      const demand = this.#demandOf(pod);
      if (mayComeToFit(demand)) {
        this.#add({ pod, demand, stage: ANY_TIME });
        this.#excused.add(pod);
      }
      yield;
    }
  }

  /**
   * Adds pods that move in the given stages, or at any time where none is given, and gives one of each sort that is in doubt. These
   * still take room, but later calls do not ask that they fit.
   */
  *expect(pods: readonly PodRecord[], stageOf: (pod: PodRecord) => number = () => ANY_TIME): Work<PodRecord[]> {
    for (const pod of pods) {
      const mover = { pod, demand: this.#demandOf(pod), stage: stageOf(pod) };
      this.#add(mover);
      this.#stages.last = Math.max(this.#stages.last, mover.stage);
      this.#standings.set(mover.demand, { last: this.#later(mover, this.#standings.get(mover.demand)) });
      yield;
    }
    const doubts: PodRecord[] = [];
    const few = FEW_ROWS.least + FEW_ROWS.each * this.#movers.size;
    for (const [demand, { last }] of this.#standings) {
      const proved = (few < this.#open.length / 2 && this.#prove(last, few)) || this.#prove(last);
      if (proved) this.#standings.set(demand, proved);
      else if (this.#standings.delete(demand)) doubts.push(last.pod);
      yield;
    }
    for (const pod of pods) if (!this.#standings.has(this.#demandOf(pod))) this.#excused.add(pod);
    return doubts;
  }

  /** Adds the drain of a node, before or after all those so far. Where that leaves a pod in doubt, it gives the pod and adds nothing. */
  *drain(node: string, pods: readonly PodRecord[], when: 'first' | 'last'): Work<PodRecord | undefined> {
    const stage = when === 'first' ? this.#stages.first - 1 : this.#stages.last + 1;
    const row = this.#rows.get(node) ?? -1;
    const movers = pods.map((pod) => ({ pod, demand: this.#demandOf(pod), stage }));
    const stages = this.#stages;
    this.#stages = { ...stages, [when]: stage };
    this.#open[row] = 0;
    this.#drained.add(row);
    for (const mover of movers) this.#add(mover);

    const own = new Map(movers.map((mover) => [mover.demand, mover]));
    const proved = new Map<Demand, Standing>();
    for (const demands of [this.#lastFailed ? [this.#lastFailed] : [], own.keys(), this.#standings.keys()]) {
      for (const demand of demands) {
        const [before, mover] = [this.#standings.get(demand), own.get(demand)];
        const last = mover ? this.#later(mover, before) : before?.last;
        if (!last || proved.has(demand)) continue;
        let after = before && this.#carryOver(before, last, row, movers);
        if (!after) yield;
        after ??= this.#prove(last);
        if (after) {
          proved.set(demand, after);
          continue;
        }
        for (const { pod, demand: each } of movers)
          if (this.#movers.delete(pod)) this.#stagesByShape.get(each.shape)?.pop();
        this.#open[row] = 1;
        this.#drained.delete(row);
        this.#stages = stages;
        this.#lastFailed = demand;
        return (mover ?? last).pod;
      }
    }
    for (const [demand, standing] of proved) this.#standings.set(demand, standing);
    return undefined;
  }

  /** Whether the pod's replacement has room on the node as it is, and is allowed there. */
  couldUse(pod: PodRecord, node: string): boolean {
    const { reach, size } = this.#demandOf(pod).shape;
    const row = this.#rows.get(node) ?? -1;
    return reach[row] === 1 && this.#room.holds(size)(row);
  }

  /** Whether there is any such node among those that take pods. */
  hasRoomFor(pod: PodRecord): boolean {
    return this.#usableRows(this.#demandOf(pod).shape, 1).length > 0;
  }

  /** Whether it could be sent to a node that is down, since it tolerates the node's taints. */
  mayLandOnDownNode(pod: PodRecord): boolean {
    return this.#reachesDownNode(this.#demandOf(pod).shape);
  }

  readonly #reachesDownNode = memoise(({ reach, size }: Shape) => {
    const holds = this.#room.holds(size);
    return this.#down.some((row) => reach[row] === 1 && holds(row));
  });

  #demandOf(pod: PodRecord): Demand {
    const likeness = likenessOf(pod);
    let demand = this.#demands.get(likeness);
    if (demand) return demand;
    const next = (pod.node !== undefined && replacementFor(this.view, pod)) || pod;
    const [shape, rules] = [this.#room.shapeOf(next), this.#rulesOf(next)];
    if (rulesIn(rules).length > 0) demand = { shape, rules };
    else this.#demands.set(shape, (demand = this.#demands.get(shape) ?? { shape, rules: NO_RULES }));
    this.#demands.set(likeness, demand);
    return demand;
  }

  #add(mover: Mover): void {
    this.#movers.set(mover.pod, mover);
    addToGroup(this.#stagesByShape, mover.demand.shape, mover.stage);
  }

  #later(mover: Mover, standing: Standing | undefined): Mover {
    return standing && latestStageOf(standing.last) >= latestStageOf(mover) ? standing.last : mover;
  }

  /** Takes a drain out of the margins, which is far cheaper than proving again. Undefined where that is not enough. */
  #carryOver(before: Standing, last: Mover, row: number, movers: readonly Mover[]): Standing | undefined {
    const { rules } = last.demand;
    const isTouched = (pod: PodRecord) => this.#rows.get(pod.node) === row;
    if (!before.bounds || (last !== before.last && !before.asIfLast)) return undefined;
    if (rules !== NO_RULES && (last !== before.last || rulesIn(rules).some(({ pods }) => pods.some(isTouched))))
      return undefined;
    // A cordon may take a domain away.
    if (rules.spread.some(({ constraint }) => constraint.nodeTaintsPolicy === 'Honor' && constraint.minDomains))
      return undefined;
    const ahead = movers.filter(({ stage }) => stage <= latestStageOf(last));
    const bounds = before.bounds.map((bound) => {
      let margin = bound.margin - (last.demand.shape.reach[row] ? costOf(bound.axes, row) : 0);
      for (const { demand } of ahead) margin -= weightOf(bound, demand.shape);
      return { ...bound, margin };
    });
    const asIfLast = before.asIfLast && ahead.length === movers.length;
    return bounds.every(({ margin }) => margin > 0) ? { last, bounds, asIfLast } : undefined;
  }

  /** A proof that counts on only some of the nodes holds all the more with the others. */
  #prove(last: Mover, mostRows = Infinity): Standing | undefined {
    const { shape, rules } = last.demand;
    const latest = latestStageOf(last);
    const asIfLast = latest >= this.#stages.last;
    const ahead = new Map<Shape, number>();
    for (const [other, stages] of this.#stagesByShape) {
      const count = (asIfLast ? stages : stages.filter((stage) => stage <= latest)).length - Number(other === shape);
      if (count > 0) ahead.set(other, count);
    }
    for (const cases of argumentsFor(this.#situationOf(last, mostRows), rules)) {
      const bounds: Bound[] = [];
      let holds = true;
      for (const each of cases) {
        const bound = findBound(this.#room, { ...each, shape, ahead });
        if (!(holds = bound !== undefined)) break;
        if (bound) bounds.push(bound);
      }
      if (holds) return { last, bounds, asIfLast };
    }
    return undefined;
  }

  #usableRows({ size, reach }: Shape, most: number): number[] {
    const holds = this.#room.holds(size);
    const rows: number[] = [];
    for (let row = 0; row < reach.length && rows.length < most; row++)
      if (reach[row] && this.#open[row] && holds(row)) rows.push(row);
    return rows;
  }

  #situationOf(mover: Mover, mostRows: number): Situation {
    const { shape } = mover.demand;
    return {
      shape,
      self: mover.pod,
      nodes: this.#open.length,
      rows: this.#usableRows(shape, mostRows),
      rowOf: (pod) => this.#rows.get(pod.node),
      isCordoned: (row) => this.#drained.has(row),
      shapeIfMoving: (pod) => {
        const other = this.#movers.get(pod);
        return other && other.stage <= latestStageOf(mover) ? other.demand.shape : undefined;
      },
      moves: (pod) => this.#movers.has(pod) && !this.#excused.has(pod),
    };
  }
}
