import {
  isActive,
  isUpdating,
  labelsBeforeBinding,
  matchesSelector,
  templateHashOf,
  workloadKey,
  type PodRecord,
  type Transition,
  type WorkloadRef,
} from '@bayplan/cluster';
import type { Work } from '@bayplan/common';
import type { Actor } from '../core/actor';
import type { ApiServer } from '../core/api-server';
import type { SimulationEvent } from '../core/events';
import type { Ordering } from '../core/ordering';
import { volumeHeldElsewhere } from '../objects/attachments';
import type { Rollout } from '../objects/next-revision';
import { strategyFor } from './rollout-strategies';
import type { RolloutStrategy } from './rollout-strategy';

interface Rolling {
  readonly rollout: Rollout & { readonly old: Set<string> };
  readonly strategy: RolloutStrategy;
  /** Asking the strategy takes a pass over the pods, so it is asked again only once one of them has changed. */
  mayCreate: boolean;
  mayRemove: boolean;
  hasNews: boolean;
  /** The UID of a pod that the API server refused. No other is asked for until that has been created. */
  refused?: string;
  mayStall: boolean;
}

const repels = (pod: PodRecord, other: PodRecord) =>
  pod.spec.affinity?.podAntiAffinity?.requiredDuringSchedulingIgnoredDuringExecution?.some(({ labelSelector }) =>
    matchesSelector(labelSelector, other.labels),
  );

/** The updates of Deployments, Argo Rollouts and StatefulSets. One that hangs goes on if a later action helps it. */
export class Rollouts implements Actor {
  readonly #rolling = new Map<string, Rolling>();

  constructor(
    private readonly api: ApiServer,
    private readonly ordering: Ordering,
  ) {}

  begin(given: Rollout): void {
    for (const record of given.records) this.api.put(record);
    const rollout = { ...given, old: new Set(given.old) };
    const strategy = strategyFor(this.api.view, rollout, this.ordering);
    const rolling: Rolling = {
      rollout,
      strategy,
      mayCreate: true,
      mayRemove: true,
      hasNews: true,
      mayStall: false,
    };
    this.#rolling.set(workloadKey(rollout.workload), rolling);
  }

  abandon(workload: WorkloadRef): void {
    this.#rolling.delete(workloadKey(workload));
  }

  /** A Deployment or an Argo Rollout leaves that to its ReplicaSets. */
  readonly replacesItself = (pod: PodRecord): boolean => {
    const rolling = this.#of(pod);
    return rolling !== undefined && templateHashOf(rolling.rollout.controller?.kind ?? '') === undefined;
  };

  changed({ before, after }: Transition): void {
    if (this.#rolling.size === 0) return;
    const record = after ?? before;
    const affected = record.kind === 'Pod' ? [this.#of(record)] : this.#rolling.values();
    for (const rolling of affected) if (rolling) rolling.mayCreate = rolling.mayRemove = rolling.hasNews = true;
  }

  heard(event: SimulationEvent): void {
    const rolling = 'pod' in event ? this.#of(event.pod) : undefined;
    if (!rolling) return;
    const { old, workload } = rolling.rollout;
    if (event.type === 'created' && event.pod.uid === rolling.refused) rolling.refused = undefined;
    if (event.type === 'created' && event.replaces && old.has(event.replaces.uid)) {
      if (event.pod.labels === labelsBeforeBinding(this.api.view, event.replaces)) old.add(event.pod.uid);
    } else if (event.type === 'refused') {
      const keepsOut = (other: PodRecord) =>
        other.node !== undefined && repels(other, event.pod) && !repels(event.pod, other);
      rolling.mayStall ||= [...this.api.view.podsOf(workload)].some(keepsOut);
    }
  }

  *create(): Work<boolean> {
    for (const rolling of this.#rolling.values()) {
      if (!rolling.mayCreate || rolling.refused !== undefined) continue;
      rolling.mayCreate = false;
      const pod = rolling.strategy.create();
      if (pod && !this.api.createPod(pod)) rolling.refused = pod.uid;
      if (pod) return true;
      yield;
    }
    return false;
  }

  *remove(): Work<boolean> {
    for (const rolling of this.#rolling.values()) {
      if (!rolling.mayRemove) continue;
      rolling.mayRemove = false;
      const doomed = rolling.strategy.remove();
      for (const pod of doomed) {
        this.api.deletePod(pod, { type: 'deleted', by: 'rollout' });
        yield;
      }
      if (doomed.length > 0) return true;
      const records = rolling.strategy.advance?.();
      if (!records) continue;
      rolling.mayCreate = rolling.mayRemove = rolling.hasNews = true;
      for (const record of records) this.api.put(record);
      return true;
    }
    return false;
  }

  *rest(): Work<void> {
    for (const { strategy, hasNews } of this.#rolling.values()) {
      if (hasNews) for (const record of strategy.atRest?.() ?? []) this.api.put(record);
    }
    for (const [key, rolling] of this.#rolling) {
      if (!rolling.hasNews) continue;
      rolling.hasNews = false;
      const { rollout, strategy, mayStall } = rolling;
      const { workload, controller, old } = rollout;
      const pods = [...this.api.view.podsOf(workload)].filter(isActive);
      const updated = pods.filter(({ uid }) => !old.has(uid)).length;
      const wanted = strategy.replicas - (controller?.strategy?.partition ?? 0);
      const finished =
        (strategy.isDone ?? updated >= wanted) &&
        pods.every((pod) => pod.node !== undefined && !volumeHeldElsewhere(this.api.view, pod));
      const staged = controller && !rollout.isInPlace && isUpdating(controller) ? controller : undefined;
      if (finished) this.#rolling.delete(key);
      this.api.announce({ type: 'rollout-rested', workload, finished, mayStall, staged });
      yield;
    }
  }

  #of(pod: PodRecord): Rolling | undefined {
    const workload = this.#rolling.size > 0 ? this.api.view.workloadOf(pod) : undefined;
    return workload && this.#rolling.get(workloadKey(workload));
  }
}
