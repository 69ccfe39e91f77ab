// What a workload's controller does when its spec is changed.
import {
  controllerOf,
  desiredReplicas,
  isActive,
  isUpdating,
  labelOf,
  newestRevision,
  referentOf,
  referrersOf,
  ROLLOUTS_HASH,
  setsOf,
  type ClusterView,
  type ControllerRecord,
  type WorkloadRef,
} from '@bayplan/cluster';
import { sameContent, type Work } from '@bayplan/common';
import type { ControlPlane } from './control-plane';
import type { RolloutObstacle } from './core/events';
import { isHealthy } from './objects/budgets';
import {
  inPlaceRestartOf,
  restartOf,
  revisionOfSet,
  revisionToScale,
  rolloutOf,
  workloadRefOf,
  type TemplatedController,
} from './objects/next-revision';
import { stagesOf } from './objects/stages';

/** An Argo Rollout keeps to the stage that it is at, and leaves alone a revision that only waits to be scaled down. */
function* scaleStage({ api, replicaSets }: ControlPlane, rollout: ControllerRecord): Work<void> {
  const { currentHash, stableHash, activeHash, step } = rollout.progress ?? {};
  const hasSwitched = activeHash === currentHash;
  const [stage] = isUpdating(rollout) && !hasSwitched ? stagesOf(rollout, step) : [];
  const sizes = new Map([[stableHash, stage?.stable ?? rollout.replicas]]);
  if (isUpdating(rollout)) sizes.set(currentHash, stage?.fresh ?? rollout.replicas);
  for (const set of setsOf(api.view, rollout)) {
    const replicas = sizes.get(labelOf(set.template?.labels, ROLLOUTS_HASH));
    const revision = replicas === undefined ? undefined : revisionOfSet(api.view, set);
    if (!revision) continue;
    yield* replicaSets.scale(workloadRefOf(rollout), revision, replicas ?? 0, true);
    api.put({ ...set, replicas });
  }
}

export function* scale(plane: ControlPlane, workload: WorkloadRef, replicas: number): Work<void> {
  const { api } = plane;
  const { view } = api;
  const revision = revisionToScale(view, workload);
  if (!revision) return;
  const own = controllerOf(view, workload);
  const from = desiredReplicas(view, workload);
  const change = replicas - (from ?? activePods(view, workload));
  plane.rollouts.abandon(workload);
  api.announce({ type: 'scaled', workload, from, to: replicas });
  if (own?.progress?.stableHash !== undefined && setsOf(view, workload).length > 0) {
    yield* scaleStage(plane, { ...own, replicas });
    return api.put({ ...own, replicas });
  }
  if (own?.kind === 'StatefulSet') yield* plane.statefulSets.scale(own, revision, replicas);
  else yield* plane.replicaSets.scale(workload, revision, replicas);
  // Budgets and replacements go by these records.
  const set = own?.kind !== 'ReplicaSet' && view.get('ReplicaSet', workload.namespace, revision.owner.name);
  if (set) api.put({ ...set, replicas: Math.max(0, (set.replicas ?? 0) + change) });
  if (own) api.put({ ...own, replicas });
}

function obstacleTo({ kind, paused, strategy }: ControllerRecord): RolloutObstacle | undefined {
  if (kind === 'CronJob') return 'cron-job';
  if (paused) return 'paused';
  if (strategy?.type === 'OnDelete') return 'on-delete';
  return strategy ? undefined : 'never-replaces';
}

const wantedPods = ({ kind, paused, replicas }: ControllerRecord) => (kind === 'Job' && paused ? 0 : replicas);

const activePods = (view: ClusterView, workload: WorkloadRef) => [...view.podsOf(workload)].filter(isActive).length;

/** What its pods are made from. A paused Deployment's own template may be ahead of that. */
function templateInForce(view: ClusterView, old: ControllerRecord) {
  const set = old.paused && old.kind !== 'Rollout' && newestRevision(view, old)?.owner;
  const spec = set && view.get('ReplicaSet', old.namespace, set.name)?.template?.spec;
  return spec && old.template ? { ...old.template, spec } : old.template;
}

function storeRevision({ api }: ControlPlane, controller: TemplatedController): void {
  const { records } = restartOf(api.view, workloadRefOf(controller), controller.template, controller);
  for (const record of records) api.put(record);
}

function* create(plane: ControlPlane, created: TemplatedController): Work<void> {
  if (created.kind === 'DaemonSet') return yield* plane.daemonSets.update(created);
  storeRevision(plane, created);
  if (created.kind !== 'CronJob') yield* scale(plane, workloadRefOf(created), wantedPods(created) ?? 0);
  yield* takeOver(plane, created);
}

/** A new Argo Rollout may scale down the Deployment that it refers to: once it is healthy, or as its pods become Ready. */
function* takeOver(plane: ControlPlane, rollout: ControllerRecord): Work<void> {
  const { view } = plane.api;
  const { replicas = 0, workloadRef: { scaleDown } = {} } = rollout;
  if (scaleDown !== 'onsuccess' && scaleDown !== 'progressively') return;
  for (;;) {
    yield* plane.settle();
    const referent = referentOf(view, rollout);
    const lacking = replicas - [...view.podsOf(rollout)].filter((pod) => isHealthy(view, pod)).length;
    const waits = lacking > 0 && (scaleDown === 'onsuccess' || lacking === replicas);
    if (referent?.kind !== 'Deployment' || waits || (referent.replicas ?? 0) <= Math.max(0, lacking)) return;
    yield* scale(plane, workloadRefOf(referent), Math.max(0, lacking));
  }
}

/**
 * `restarts` says that the pod template changes in something that its record does not hold. A template that Argo
 * Rollouts take from another object changes for that object and for all of them, whichever is given.
 */
export function* changeWorkload(plane: ControlPlane, given: TemplatedController, restarts = false): Work<void> {
  const { view } = plane.api;
  const { template } = given;
  const home = referentOf(view, given) ?? given;
  const isNew = restarts || !sameContent(view.get(home.kind, home.namespace, home.name)?.template, template);
  const referrers = isNew ? referrersOf(view, home) : [];
  if (home === given || isNew) yield* changeOne(plane, { ...home, template }, restarts);
  for (const { name } of referrers) {
    const other =
      home === given || name !== given.name ? controllerOf(view, { ...home, kind: 'Rollout', name }) : undefined;
    if (other) yield* changeOne(plane, { ...other, template }, true);
  }
  if (home !== given) yield* changeOne(plane, given, isNew);
}

function* changeOne(plane: ControlPlane, given: TemplatedController, restarts: boolean): Work<void> {
  const { api } = plane;
  const { view } = api;
  const old = controllerOf(view, given);
  const changed = { ...given, updateRevision: old?.updateRevision, progress: old?.progress };
  if (!old) return yield* create(plane, changed);
  const { kind, template, replicas } = changed;
  const workload = workloadRefOf(changed);

  const isNew = restarts || !sameContent(templateInForce(view, old), template);
  const obstacle = obstacleTo(changed);
  if (obstacle) plane.rollouts.abandon(workload);
  if (isNew && obstacle) api.announce({ type: 'not-rolled-out', workload, controller: changed, obstacle });
  // A Deployment scales its old revision before it rolls. A StatefulSet's further pods are of the new one.
  const awaitsDeletion = kind === 'StatefulSet' && isNew && obstacle;
  if (awaitsDeletion) storeRevision(plane, { ...changed, replicas: old.replicas });
  const scalesFirst = kind !== 'StatefulSet' || !isNew || obstacle || (replicas ?? 0) < (old.replicas ?? 0);
  const isIdleJob = kind === 'Job' && !old.paused && activePods(view, old) === 0;
  const wanted = wantedPods(changed);
  if (wanted !== undefined && wanted !== wantedPods(old) && scalesFirst && !isIdleJob)
    yield* scale(plane, workload, wanted);
  if (awaitsDeletion) return;
  if (obstacle || (kind === 'DaemonSet' && !isNew)) return api.put(changed);
  if (kind === 'DaemonSet') {
    plane.creationRetries.withdraw(workload, 'rollout');
    return yield* plane.daemonSets.update(changed);
  }

  yield* plane.settle();
  const isUnderWay = activePods(view, old) > (newestRevision(view, workload)?.pods.length ?? 0);
  // Settling may have ended an update.
  const latest = { ...changed, progress: controllerOf(view, workload)?.progress };
  const isRestarted = changed.restartAt !== undefined && changed.restartAt > (old.restartAt ?? 0);
  const restart = isRestarted ? inPlaceRestartOf(view, latest) : undefined;
  if (isNew) plane.rollOut(restartOf(view, workload, template, latest));
  else if (restart) plane.rollOut(restart);
  else if (isUnderWay && !latest.progress?.pausedFor && !latest.progress?.aborted)
    plane.rollOut(rolloutOf(view, latest));
  else api.put(latest);
}
