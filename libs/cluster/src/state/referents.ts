// An Argo Rollout may take its pod template from another object, its referent.
import { memoise } from '@bayplan/common';
import { isActive } from '../objects/pods';
import type { WorkloadRef } from '../objects/workload-ref';
import type { ControllerRecord } from '../parts/controller';
import type { ClusterQueries } from './queries';

const mayBeReferent = (kind: string) => kind === 'Deployment' || kind === 'ReplicaSet';

/** Undefined where it is missing, or is a PodTemplate, which is not read. */
export function referentOf(
  view: ClusterQueries,
  { namespace, workloadRef }: ControllerRecord,
): ControllerRecord | undefined {
  return workloadRef && mayBeReferent(workloadRef.kind)
    ? view.get(workloadRef.kind, namespace, workloadRef.name)
    : undefined;
}

const joined = memoise((rollout: ControllerRecord) =>
  memoise(({ template, selector }: ControllerRecord): ControllerRecord => ({
    ...rollout,
    template,
    selector: rollout.selector ?? selector,
  })),
);

/** With its referent's template, and selector where it has none. The same object until either changes. */
export function withReferent(view: ClusterQueries, controller: ControllerRecord): ControllerRecord {
  const referent = referentOf(view, controller);
  return referent ? joined(controller)(referent) : controller;
}

/** The Rollouts that take their template from this object, as they are stored. */
export function referrersOf(view: ClusterQueries, { namespace, kind, name }: WorkloadRef): ControllerRecord[] {
  if (!mayBeReferent(kind) || view.count('Rollout') === 0) return [];
  return view
    .list('Rollout', namespace)
    .filter(({ workloadRef }) => workloadRef?.kind === kind && workloadRef.name === name);
}

/** Whether it only holds a template for Argo Rollouts: it runs no pod, and is not meant to. */
export function isTemplateOnly(view: ClusterQueries, workload: WorkloadRef): boolean {
  const referrers = referrersOf(view, workload);
  const [first] = referrers;
  if (!first || [...view.podsOf(workload)].some(isActive)) return false;
  const scalesDown = ({ workloadRef }: ControllerRecord) => (workloadRef?.scaleDown ?? 'never') !== 'never';
  return !referentOf(view, first)?.replicas || referrers.some(scalesDown);
}
