// What the Argo Rollouts controller would do next. Pauses, analyses, experiments and plugins are taken to pass at once.
import {
  isActive,
  labelOf,
  roleLabelsOf,
  ROLLOUTS_HASH,
  setsOf,
  share,
  updatedPod,
  type ClusterRecord,
  type ClusterView,
  type ControllerRecord,
  type Labels,
  type PodRecord,
} from '@bayplan/cluster';
import { byName, groupBy } from '@bayplan/common';
import type { Ordering } from '../core/ordering';
import { evictionOf, isHealthy } from '../objects/budgets';
import { extraPod, revisionOfSet, type Rollout } from '../objects/next-revision';
import { removalOrder } from '../objects/removal-order';
import { replacementFor } from '../objects/replacement';
import { rollingLimits, scaled } from '../objects/rolling-update';
import { stagesOf, type Stage } from '../objects/stages';
import type { RolloutStrategy } from './rollout-strategy';

const hashOf = ({ labels }: { readonly labels: Labels }) => labelOf(labels, ROLLOUTS_HASH);

/** A canary's or a blue-green's update, stage by stage. */
export class StagedUpdate implements RolloutStrategy {
  readonly replicas: number;
  /** Those that are left. None once the new revision is promoted. */
  readonly #stages: Stage[];
  readonly #stableHash: string | undefined;
  /** Only a canary without a traffic router has them. */
  readonly #limits: ReturnType<typeof rollingLimits>;
  #revision: Rollout['revision'];
  /** Traffic has moved to this stage's new pods, so the stable ones that it does without may go. */
  #hasShifted = false;

  constructor(
    private readonly view: ClusterView,
    private readonly rollout: Rollout,
    private readonly own: ControllerRecord,
    private readonly ordering: Ordering,
  ) {
    const { stableHash, step } = own.progress ?? {};
    const isPromoted = stableHash === undefined || stableHash === hashOf(rollout.revision);
    this.replicas = own.replicas ?? 0;
    this.#stages = isPromoted ? [] : stagesOf(own, step);
    this.#stableHash = isPromoted ? undefined : stableHash;
    this.#limits = rollingLimits(own);
    this.#revision = rollout.revision;
  }

  get #stage(): Omit<Stage, 'step'> {
    return this.#stages[0] ?? { fresh: this.replicas, stable: 0 };
  }

  /** `others` are of revisions that are neither. */
  #pods() {
    const all = [...this.view.podsOf(this.rollout.workload)].filter(isActive).sort(byName);
    const isStable = (pod: PodRecord) => this.#stages.length > 0 && hashOf(pod) === this.#stableHash;
    const roles = groupBy(all, (pod) =>
      pod.owner?.name === this.#revision.owner.name ? 'fresh' : isStable(pod) ? 'stable' : 'others',
    );
    return {
      all,
      fresh: roles.get('fresh') ?? [],
      stable: roles.get('stable') ?? [],
      others: roles.get('others') ?? [],
    };
  }

  #healthy(pods: readonly PodRecord[]): PodRecord[] {
    return pods.filter((pod) => isHealthy(this.view, pod));
  }

  create(): PodRecord | undefined {
    const { view, rollout } = this;
    const { all, fresh, stable } = this.#pods();
    if (this.#limits && all.length >= this.replicas + this.#limits.maxSurge) return undefined;
    const set =
      stable.length < this.#stage.stable &&
      setsOf(view, rollout.workload).find(({ template }) => template && hashOf(template) === this.#stableHash);
    const revision = (set && revisionOfSet(view, set)) || (fresh.length < this.#stage.fresh && this.#revision);
    return revision ? extraPod(view, rollout.workload, revision) : undefined;
  }

  remove(): PodRecord[] {
    const { all, fresh, stable, others } = this.#pods();
    const first = (count: number, pods: readonly PodRecord[]) =>
      count > 0 ? removalOrder(this.view, this.ordering.shuffle(pods), all).slice(0, count) : [];
    const [freshSurplus, stableSurplus] = [fresh.length - this.#stage.fresh, stable.length - this.#stage.stable];
    if (!this.#limits)
      return [...others, ...first(freshSurplus, fresh), ...first(this.#hasShifted ? stableSurplus : 0, stable)];
    const minAvailable = Math.max(0, this.replicas - this.#limits.maxUnavailable);
    if (others.length > 0) {
      const failing = others.length - this.#healthy(others).length;
      return first(failing + Math.max(0, this.#healthy(all).length - minAvailable), others);
    }
    // The revision that shrinks counts as available, so that pods which fail cannot hold it back.
    const [shrinking, growing, surplus] =
      freshSurplus > 0 ? [fresh, stable, freshSurplus] : [stable, fresh, stableSurplus];
    return first(Math.min(surplus, shrinking.length + this.#healthy(growing).length - minAvailable), shrinking);
  }

  advance(): ClusterRecord[] | undefined {
    const [stage, next] = this.#stages;
    if (!stage) return undefined;
    const { fresh, stable } = this.#pods();
    if (fresh.length !== stage.fresh || this.#healthy(fresh).length < stage.fresh) return undefined;
    if (next && stable.length > stage.stable) {
      if (this.#hasShifted) return undefined;
      this.#hasShifted = true;
      return [];
    }
    this.#stages.shift();
    this.#hasShifted = false;
    return next ? [] : this.#promote(fresh);
  }

  #promote(pods: readonly PodRecord[]): ClusterRecord[] {
    const { view, own } = this;
    const roles = roleLabelsOf(own);
    const promoted = (labels: Labels): Labels => {
      const kept = Object.entries(labels).filter(([key]) => !Object.hasOwn(roles.new, key));
      return share({ ...Object.fromEntries(kept), ...roles.stable });
    };
    this.#revision = { ...this.#revision, labels: promoted(this.#revision.labels) };
    const hash = hashOf(this.#revision) ?? '';
    const set = view.get('ReplicaSet', own.namespace, this.#revision.owner.name);
    return [
      { ...own, stalled: undefined, progress: { currentHash: hash, stableHash: hash } },
      ...(set?.template ? [{ ...set, template: { ...set.template, labels: promoted(set.template.labels) } }] : []),
      ...pods.map((pod) => updatedPod(pod, { labels: promoted(pod.labels) })),
    ];
  }

  get isDone(): boolean {
    const { fresh, others } = this.#pods();
    return this.#stages.length === 0 && others.length === 0 && fresh.length >= this.replicas;
  }

  /** A budget's scale is the sum of the ReplicaSets', since the disruption controller does not look past them. */
  atRest(): ClusterRecord[] {
    const { view, own } = this;
    const podsBySet = groupBy(this.#pods().all, ({ owner }) => owner?.name);
    const [stage] = this.#stages;
    const step = stage && own.progress && { ...own.progress, step: stage.step, pausedFor: undefined };
    return [
      ...setsOf(view, own).map((set) => ({ ...set, replicas: podsBySet.get(set.name)?.length ?? 0 })),
      ...(step ? [{ ...own, progress: step }] : []),
    ];
  }
}

/** `restartAt` makes no revision and no surge: pods are evicted, and their ReplicaSets replace them. */
export function restartStrategy(view: ClusterView, { workload, old }: Rollout, own: ControllerRecord): RolloutStrategy {
  const active = () => [...view.podsOf(workload)].filter(isActive).sort(byName);
  const replicas = active().length;
  const wanted = own.replicas ?? 0;
  const atOnce = Math.max(1, scaled(own.strategy?.maxUnavailable ?? 0, wanted, Math.floor));
  const toReplace: PodRecord[] = [];
  return {
    replicas,
    create() {
      const pod = toReplace.shift();
      return pod && replacementFor(view, pod);
    },
    remove() {
      const pods = active();
      if (pods.filter((pod) => isHealthy(view, pod)).length <= Math.max(replicas, wanted) - atOnce) return [];
      const next = pods.find((pod) => old.has(pod.uid) && evictionOf(view, pod).outcome === 'allowed');
      if (next) toReplace.push(next);
      return next ? [next] : [];
    },
  };
}
