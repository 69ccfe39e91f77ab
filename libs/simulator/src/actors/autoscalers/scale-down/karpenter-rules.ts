// When Karpenter removes a node: because it is empty, has drifted, or its pods can be had more cheaply.
import {
  addInto,
  ANNOTATIONS,
  isActive,
  pricesIn,
  tolerates,
  type AutoscaledPool,
  type ClusterView,
  type NodeRecord,
  type PodRecord,
} from '@bayplan/cluster';
import { memoise, sumOf, type Work } from '@bayplan/common';
import type { SchedulerConfig } from '@bayplan/scheduler';
import type { ScaleDownReason } from '../../../core/events';
import { spentBudgetOf } from '../../../objects/budgets';
import { isAnnotated, protectedUntil } from '../../../objects/eviction-marks';
import { onceForAlike } from '../../pod-groups';
import { karpenterRules, karpenterSuppliesIn } from '../karpenter';
import { nodeOutlookFor } from '../outlook';
import { HARD_RULES_ONLY, offeringFor } from '../packing';
import { strictnessesOf } from '../preferences';
import { chargeOf, offeringsInKnownZones, type Offering, type Supply } from '../supply';
import { DISRUPTED_TAINT, isInitialised } from './fate';
import { misfitHolds } from './misfits';
import { minimumSizeHolds, poolBudgetHolds } from './pool-limits';
import { movingPodsOn, Rehousing, type Rehoused } from './rehousing';
import { pricerFor, replacementOf } from './replacement';
import type { Fate, Hold, Ruling } from './verdict';

/** Under `Balanced`, a move's share of the pool's cost must be this much of its share of the pool's disruption. */
const BALANCED_SCORE = 0.5;

type Moves = Omit<Ruling, 'reason'>;

/** A pod with no rule to give up has one strictness that heeds soft taints, and one that does not. */
const hasSoftRules = ({ spec }: PodRecord) => strictnessesOf(spec).length > 2;

/** What the node takes of its pool's limits is free for its replacement. */
function withoutNode(supply: Supply, node: NodeRecord): Supply {
  const refund = Object.entries(chargeOf(node)).map(([name, amount]) => [name, -amount] as const);
  return { ...supply, used: addInto({ ...supply.used }, Object.fromEntries(refund)) };
}

export class KarpenterRules {
  #solver: { readonly supplies: readonly Supply[]; readonly rehousing: Rehousing } | undefined;
  readonly #spentBudgetOf = onceForAlike((pod) => spentBudgetOf(this.view, pod));
  readonly #limitsOf = memoise((pool: AutoscaledPool) => ({
    budget: poolBudgetHolds(this.view, pool),
    size: minimumSizeHolds(this.view, pool),
  }));
  readonly #disruptionIn = memoise(({ members }: AutoscaledPool) => sumOf(members, (node) => this.#disruptionOf(node)));

  /** `nodes` are all those that will be asked about. */
  constructor(
    private readonly view: ClusterView,
    private readonly nodes: readonly NodeRecord[],
    private readonly scheduler: SchedulerConfig | undefined,
    private readonly stopsEarly: boolean,
  ) {}

  /** What stalls a drain. Even a DaemonSet's pod can. */
  podHolds({ name }: NodeRecord): Hold[] {
    const holds: Hold[] = [];
    for (const pod of this.view.load(name).pods.filter(isActive)) {
      const until = protectedUntil(pod, this.view.now);
      if (until) holds.push({ why: 'annotation', pod, key: ANNOTATIONS.doNotDisrupt, until });
      // It does not evict a pod that would come straight back.
      const refusal = pod.mirror || tolerates(pod.spec, DISRUPTED_TAINT) ? undefined : this.#spentBudgetOf(pod);
      if (refusal) holds.push({ why: 'budget', pod, refusal });
    }
    return holds;
  }

  *rule(node: NodeRecord, pool: AutoscaledPool | undefined, fate: Fate | undefined): Work<Ruling> {
    const reason = movingPodsOn(this.view, node).length === 0 ? 'Empty' : 'Underutilized';
    const own = this.#nodeHolds(node);
    const ofPods = this.podHolds(node);
    const drift = fate?.type === 'drifted' ? [...own, ...(fate.graceMs === undefined ? ofPods : [])] : undefined;
    if (!pool) return { reason, holds: drift ?? [...own, ...ofPods], replacements: [] };
    const drifted = drift && (yield* this.#ruleFor('Drifted', node, pool, drift));
    if (drifted?.holds.length === 0) return drifted;
    const consolidated = yield* this.#ruleFor(reason, node, pool, [...own, ...ofPods, ...this.#policy(pool, reason)]);
    // Drift asks for less, so what holds that is what there is to lift.
    return consolidated.holds.length === 0 ? consolidated : (drifted ?? consolidated);
  }

  #nodeHolds(node: NodeRecord): Hold[] {
    const key = ANNOTATIONS.doNotDisrupt;
    const holds: Hold[] = isAnnotated(node, key) ? [{ why: 'annotation', key }] : [];
    return isInitialised(this.view, node) ? holds : [...holds, { why: 'uninitialised' }];
  }

  #policy(pool: AutoscaledPool, reason: ScaleDownReason): Hold[] {
    if (pool.source !== 'node-pool') return this.#limitsOf(pool).size;
    const { replicas, consolidateAfterMs, consolidationPolicy } = pool.nodePool;
    if (replicas !== undefined) return [{ why: 'static' }];
    if (consolidateAfterMs === 'never') return [{ why: 'never' }];
    return consolidationPolicy === 'WhenEmpty' && reason !== 'Empty' ? [{ why: 'when-empty' }] : [];
  }

  *#ruleFor(reason: ScaleDownReason, node: NodeRecord, pool: AutoscaledPool, known: readonly Hold[]): Work<Ruling> {
    const holds = [...known, ...this.#limitsOf(pool).budget(reason)];
    if (this.stopsEarly && holds.length > 0) return { reason, holds, replacements: [] };
    const { supplies, rehousing } = (this.#solver ??= yield* this.#makeSolver());
    const nominee = rehousing.nominations.get(node.name);
    if (nominee) holds.push({ why: 'nominated', pod: nominee });
    // A static pool replaces a drifted node with one like it, whatever its pods need.
    const isStatic = pool.source === 'node-pool' && pool.nodePool.replicas !== undefined;
    if (reason === 'Empty' || isStatic) return { reason, holds, replacements: [] };
    const own = supplies.map((supply) => (supply.pool === pool.name ? withoutNode(supply, node) : supply));
    const moves = yield* rehousing.without(node, (pods) =>
      reason === 'Drifted'
        ? this.#replace(rehousing, own, node, pods)
        : this.#consolidate(rehousing, own, node, pool, pods),
    );
    return { ...moves, reason, holds: [...holds, ...moves.holds] };
  }

  *#makeSolver() {
    const { view, scheduler } = this;
    const bySpec = new Map<PodRecord['spec'], PodRecord>();
    for (const node of this.nodes) {
      for (const pod of movingPodsOn(view, node)) bySpec.set(pod.spec, pod);
      yield;
    }
    const pods = [...bySpec.values()];
    const supplies = karpenterSuppliesIn(view, pods, { scheduler });
    yield;
    const offerings = supplies.flatMap(offeringsInKnownZones);
    return { supplies, rehousing: yield* Rehousing.of(view, { offerings, pods, scheduler }) };
  }

  *#consolidate(
    rehousing: Rehousing,
    supplies: readonly Supply[],
    node: NodeRecord,
    pool: AutoscaledPool,
    pods: readonly PodRecord[],
  ): Work<Moves> {
    const strict = yield* rehousing.pack(node, pods, karpenterRules(supplies));
    const replacement = replacementOf(node, pool, strict, pricesIn(this.view));
    if (Array.isArray(replacement)) {
      return {
        holds: this.#savesEnough(node, pool, replacement.map(offeringFor)) ? [] : [{ why: 'saves-too-little' }],
        replacements: replacement,
      };
    }
    rehousing.unpack();
    const isHeldBySoftRule = onceForAlike((pod) => {
      const fitsAt = (index: number) => !rehousing.obstacleFor(node, pod, strictnessesOf(pod.spec).at(index));
      return !fitsAt(0) && fitsAt(-1);
    });
    const choosy = strict.leftOver.filter(isHeldBySoftRule);
    let lax: Rehoused = strict;
    if (choosy.length > 0 || pods.some(hasSoftRules)) {
      lax = yield* rehousing.pack(node, pods, {
        ...karpenterRules(supplies),
        strictnessesOf: HARD_RULES_ONLY.strictnessesOf,
      });
      rehousing.unpack();
    }
    const without = replacementOf(node, pool, lax, pricesIn(this.view));
    const soft = choosy.map((pod): Hold => ({ why: 'soft-rule', pod, replacement }));
    if (!Array.isArray(without))
      return { holds: [...soft, ...misfitHolds(rehousing, node, lax.leftOver, without)], replacements: [] };
    return { holds: soft.length > 0 ? soft : [{ why: 'soft-rule', replacement }], replacements: [] };
  }

  /** Drift may launch any number of nodes, at any price, and of shapes that have not been seen. */
  *#replace(
    rehousing: Rehousing,
    supplies: readonly Supply[],
    node: NodeRecord,
    pods: readonly PodRecord[],
  ): Work<Moves> {
    const { planned, unplaced } = yield* rehousing.pack(node, pods, karpenterRules(supplies));
    if (unplaced.length === 0) return { holds: [], replacements: planned };
    rehousing.unpack();
    const stuck = unplaced.filter((pod) => {
      const outlook = nodeOutlookFor(this.view, pod, this.scheduler);
      return outlook?.answer !== 'unknown' || !outlook.refusals.some(({ why }) => why === 'unknown-shape');
    });
    if (stuck.length === 0) return { holds: [], replacements: [], hasUnknownReplacement: true };
    return { holds: misfitHolds(rehousing, node, stuck, { type: 'none' }), replacements: [] };
  }

  #disruptionOf(node: NodeRecord): number {
    return 1 + movingPodsOn(this.view, node).length;
  }

  #savesEnough(node: NodeRecord, pool: AutoscaledPool, launched: readonly Offering[]): boolean {
    if (pool.source !== 'node-pool' || pool.nodePool.consolidationPolicy !== 'Balanced') return true;
    const priceOf = pricerFor(pricesIn(this.view), [...pool.members, ...launched]);
    const share = (priceOf(node) - sumOf(launched, priceOf)) / sumOf(pool.members, priceOf);
    return share >= (BALANCED_SCORE * this.#disruptionOf(node)) / this.#disruptionIn(pool);
  }
}
