import {
  isFinished,
  newestRevision,
  requestedBy,
  toResources,
  type ClusterView,
  type Container,
  type PodRecord,
  type PodSpec,
  type Resources,
  type UsageSample,
  type WorkloadRef,
} from '@bayplan/cluster';
import { roundUp, sumOf } from '@bayplan/common';
import { ContainerRollup, oomKillsOf, WorkloadRollup, type Sketch } from '../rollups';
import type { Period } from './basis';
import { lastingContainers, replicaReadingsOf } from './containers';
import { patchFor } from './patch';
import { recommend, type Recommendation, type Sized, type Subject } from './recommend';
import { risksOf, type Risk } from './risks';

interface Quantiles {
  p50: number | null;
  p95: number | null;
  peak: number | null;
}

interface ResourceUsage extends Quantiles {
  request: number | null;
  limit: number | null;
  recommendation: Recommendation;
}

interface ContainerReport {
  name: string;
  coverage: number | null;
  oomKills: number;
  cpuMillis: ResourceUsage;
  memoryBytes: ResourceUsage;
}

export interface Totals {
  requested: Resources;
  waste: Resources | null;
  wasteShare: number | null;
  riskScore: number;
}

export interface WorkloadUsage extends WorkloadRef, Totals {
  pods: number;
  risks: Risk[];
  containers: ContainerReport[];
  podLevelRequests: Resources | null;
  podLevelLimits: Resources | null;
}

export interface UsageContext {
  readonly view: ClusterView;
  /** Of the cluster's regular nodes. */
  readonly allocatable: Resources;
  /** Undefined where there are no rollups. `usage` then stands in for them. */
  readonly period: Period | undefined;
  readonly usage: UsageSample | undefined;
}

export function quantilesOf(sketch: Sketch, resource: Sized): Quantiles {
  // A sidecar's CPU is often under a millicore, which a whole number would miss by far.
  const perUnit = resource === 'cpu' ? 1000 : 1;
  const tidy = (value: number | undefined) => (value === undefined ? null : Math.round(value * perUnit) / perUnit);
  return { p50: tidy(sketch.quantile(0.5)), p95: tidy(sketch.quantile(0.95)), peak: tidy(sketch.peak) };
}

export const shareOfCluster = (waste: Resources | null, allocatable: Resources): number | null =>
  waste &&
  Math.max(
    allocatable.cpuMillis && waste.cpuMillis / allocatable.cpuMillis,
    allocatable.memoryBytes && waste.memoryBytes / allocatable.memoryBytes,
  );

function reportOn(subject: Subject, period: Period | undefined): ContainerReport {
  const { container, seen } = subject;
  const usageOf = (resource: Sized, sketch: Sketch): ResourceUsage => ({
    request: roundUp(container.requests[resource] ?? 0) || null,
    limit: roundUp(container.limits[resource] ?? 0) || null,
    ...quantilesOf(sketch, resource),
    recommendation: recommend(subject, resource),
  });
  return {
    name: container.name,
    coverage: period ? Math.min(1, seen.coveredMs / Math.max(1, period.to - period.from)) : null,
    oomKills: seen.oomKills.size,
    cpuMillis: usageOf('cpu', seen.cpuMillis),
    memoryBytes: usageOf('memory', seen.memoryBytes),
  };
}

/**
 * What a pod requests above what its containers need. A container whose need is not known may need it all, and a
 * placeholder needs the room itself.
 */
function excessOf(spec: PodSpec, resource: Sized, needs: ReadonlyMap<string, number | null>): number {
  if ((spec.priority ?? 0) < 0) return 0;
  const containers = lastingContainers(spec);
  const needOf = ({ name }: Container) => needs.get(name) ?? Infinity;
  const podLevel = spec.podRequests?.[resource];
  if (podLevel !== undefined) return Math.max(0, podLevel - sumOf(containers, needOf));
  return sumOf(containers, (container) => Math.max(0, (container.requests[resource] ?? 0) - needOf(container)));
}

/** Each pod counts with its own requests, which differ during a rollout or after a resize. */
function totalsOf(
  pods: readonly PodRecord[],
  reports: readonly ContainerReport[],
): Pick<Totals, 'requested' | 'waste'> {
  const wasteOf = (resource: Sized, needOf: (report: ContainerReport) => number | null) => {
    const needs = new Map(reports.map((report) => [report.name, needOf(report)]));
    return Math.floor(sumOf(pods, ({ spec }) => excessOf(spec, resource, needs)));
  };
  const waste = {
    cpuMillis: wasteOf('cpu', ({ cpuMillis }) => cpuMillis.p95),
    // A container that was killed needed more than any reading shows.
    memoryBytes: wasteOf('memory', ({ oomKills, memoryBytes }) => (oomKills ? null : memoryBytes.peak)),
  };
  return {
    requested: { cpuMillis: requestedBy(pods, 'cpu'), memoryBytes: requestedBy(pods, 'memory') },
    waste: reports.some(({ cpuMillis }) => cpuMillis.peak !== null) ? waste : null,
  };
}

/** The rollup, or else the single reading, with the kills that the pods themselves still show. */
function observed({ view, period, usage }: UsageContext, workload: WorkloadRef, rollup: WorkloadRollup | undefined) {
  const seen = rollup ?? new WorkloadRollup();
  const pods = view.podsOf(workload);
  if (!period && usage) seen.add(replicaReadingsOf(pods, usage), { time: usage.time, weight: 1, coversMs: 0 });
  for (const kill of [...pods].flatMap(oomKillsOf)) {
    if (!period || (kill.at ?? period.to) >= period.from) seen.addOomKill(kill);
  }
  return seen.containers;
}

/** `rollup` is the workload's whole period. Requests and limits are those of its newest revision. */
export function workloadUsage(context: UsageContext, workload: WorkloadRef, rollup?: WorkloadRollup): WorkloadUsage {
  const { view } = context;
  const seen = observed(context, workload, rollup);
  const pods = [...view.podsOf(workload)];
  const bound = pods.filter((pod) => pod.node !== undefined && !isFinished(pod));
  const spec = newestRevision(view, workload)?.spec ?? pods[0]?.spec ?? { containers: [] };
  const subjects = lastingContainers(spec).map((container): Subject => ({
    view,
    workload,
    spec,
    container,
    seen: seen.get(container.name) ?? new ContainerRollup(),
  }));
  const containers = subjects.map((subject) => reportOn(subject, context.period));
  const risks = risksOf(spec, seen);
  const totals = totalsOf(bound, containers);
  return {
    namespace: workload.namespace,
    kind: workload.kind,
    name: workload.name,
    pods: bound.length,
    ...totals,
    wasteShare: shareOfCluster(totals.waste, context.allocatable),
    riskScore: risks[0]?.score ?? 0,
    risks,
    containers,
    podLevelRequests: spec.podRequests ? toResources(spec.podRequests) : null,
    podLevelLimits: spec.podLimits ? toResources(spec.podLimits) : null,
  };
}

/** A patch takes a simulation, so only the reports that are shown get theirs. */
export function* withPatches(context: Parameters<typeof patchFor>[0], reports: readonly WorkloadUsage[]) {
  const patched = [];
  for (const report of reports) {
    const { namespace, kind, name, containers } = report;
    patched.push({ ...report, ...(yield* patchFor(context, { namespace, kind, name }, containers)) });
  }
  return patched;
}
