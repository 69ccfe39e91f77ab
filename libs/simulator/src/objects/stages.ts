// How many pods each revision of an Argo Rollout has on the way to a promotion.
import type { Canary, ControllerRecord } from '@bayplan/cluster';
import { rollingLimits } from './rolling-update';

export interface Stage {
  /** The canary's step. The last stage comes after all of them. */
  readonly step: number;
  readonly fresh: number;
  readonly stable: number;
}

const FULL_WEIGHT = 100;

/**
 * Without a traffic router, the share of the pods stands for the weight. The nearest share wins, with one more pod if a
 * surge is allowed, and neither revision is left without a pod where that can be helped.
 */
export function splitByWeight(replicas: number, weight: number, maySurge: boolean): Omit<Stage, 'step'> {
  if (replicas === 0) return { fresh: 0, stable: 0 };
  const exact = (replicas * weight) / FULL_WEIGHT;
  const mayBeEmpty = weight === 0 || weight === FULL_WEIGHT || (replicas === 1 && !maySurge);
  const splits = (maySurge ? [replicas, replicas + 1] : [replicas]).flatMap((total) => {
    const isTie = (total * (weight / FULL_WEIGHT)) % 1 === 0.5;
    return [
      ...(Math.ceil(exact) < total || mayBeEmpty ? [Math.ceil(exact)] : []),
      ...(!isTie && (exact >= 1 || mayBeEmpty) ? [Math.floor(exact)] : []),
    ].map((fresh) => ({ fresh, stable: total - fresh, error: Math.abs((fresh * FULL_WEIGHT) / total - weight) }));
  });
  const { fresh, stable } = splits.sort((a, b) => a.error - b.error)[0] ?? { fresh: 0, stable: replicas };
  return { fresh, stable };
}

function basicStages(rollout: ControllerRecord, { steps = [] }: Canary): Stage[] {
  const maySurge = (rollingLimits(rollout)?.maxSurge ?? 0) > 0;
  let weight = 0;
  return steps.map(({ setWeight }, step) => {
    weight = Math.min(FULL_WEIGHT, Math.max(0, setWeight ?? weight));
    return { step, ...splitByWeight(rollout.replicas ?? 0, weight, maySurge) };
  });
}

function routedStages({ replicas = 0 }: ControllerRecord, canary: Canary): Stage[] {
  const { steps = [], trafficRouting, dynamicStableScale, minPodsPerReplicaSet = 0 } = canary;
  const full = trafficRouting?.maxTrafficWeight || FULL_WEIGHT;
  const podsFor = (weight: number) => {
    const count = Math.min(replicas, Math.ceil((weight * replicas) / full));
    return count > 0 ? Math.max(count, Math.min(minPodsPerReplicaSet, replicas)) : 0;
  };
  let traffic = 0;
  let scale: { readonly weight?: number; readonly replicas?: number } = {};
  return steps.map(({ setWeight, setCanaryScale }, step) => {
    [traffic, scale] = [setWeight ?? traffic, setCanaryScale ?? scale];
    const weight = scale.replicas === undefined ? (scale.weight ?? traffic) : 0;
    const stable = dynamicStableScale ? podsFor(full - Math.min(weight, traffic)) : replicas;
    return { step, fresh: scale.replicas ?? podsFor(weight), stable };
  });
}

function stagesBeforeLast(rollout: ControllerRecord): Stage[] {
  const { replicas = 0, strategy: { canary, blueGreen } = {} } = rollout;
  if (canary) return (canary.trafficRouting ? routedStages : basicStages)(rollout, canary);
  return blueGreen ? [{ step: 0, fresh: blueGreen.previewReplicaCount ?? replicas, stable: replicas }] : [];
}

/** From the step that it has reached. In the last the new revision has every replica, and is promoted. */
export function stagesOf(rollout: ControllerRecord, from = 0): Stage[] {
  const stages = stagesBeforeLast(rollout);
  return [...stages.slice(from), { step: stages.length, fresh: rollout.replicas ?? 0, stable: 0 }];
}

/**
 * How many pods beyond its replicas must be running at once for an update to finish. Without rolling limits, stable pods
 * leave only once those that take their traffic are available.
 */
export function extraPodsOf(controller: ControllerRecord, from = 0): number {
  const { kind, strategy, replicas = 0 } = controller;
  const limits = rollingLimits(controller);
  const toMove = Number(limits?.maxUnavailable === 0);
  if (kind !== 'Rollout' || !strategy) return toMove;
  const all = stagesOf(controller);
  const peaks = all.map(({ fresh, stable }, index) => {
    const before = limits ? 0 : (all[index - 1]?.stable ?? replicas);
    return fresh + Math.max(stable, before) - replicas;
  });
  return peaks.slice(Math.min(from, all.length - 1)).reduce((a, b) => Math.max(a, b), toMove);
}
