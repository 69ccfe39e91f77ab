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
import { hpasOf } from '@bayplan/simulator';
import { ContainerRollup, oomKillsOf, WorkloadRollup, type Sketch } from '../rollups';
import type { Period } from './basis';
import { lastingContainers, replicaReadingsOf } from './containers';
import { caveatOf, dataBasisOf, unknownsOf, type DataBasis, type Unknown } from './caveats';
import { advisorOn, type Advice } from './horizontal-autoscaler';
import { FIELD_OF, leaderP95Of, startupPeakOf, throttledMsOf, usedOf, type Sized } from './need';
import { changesOf, patchFor } from './patch';
import type { Subject } from './recommend';
import { risksOf, type Risk } from './risks';
import { verticalAdviceOn, type VerticalAdvice } from './vertical-autoscaler';

interface Quantiles {
  p50: number | null;
  p95: number | null;
  peak: number | null;
}

interface ResourceUsage extends Quantiles, Advice {
  request: number | null;
  limit: number | null;
  startupPeak: number | null;
  verticalAutoscaler: VerticalAdvice | null;
}

interface ContainerReport {
  name: string;
  coverage: number | null;
  data: DataBasis | null;
  oomKills: number;
  throttling: { seconds: number; share: number } | null;
  leaderP95Millis: number | null;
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
  unknowns: Unknown[];
  caveat: string | null;
}

export interface UsageContext {
  readonly view: ClusterView;
  /** Of the cluster's regular nodes. */
  readonly allocatable: Resources;
  /** Undefined where there are no rollups. `usage` then stands in for them. */
  readonly period: Period | undefined;
  readonly usage: UsageSample | undefined;
}

function tidied(resource: Sized, value: number | undefined): number | null {
  // A sidecar's CPU is often under a millicore, which a whole number would miss by far.
  const perUnit = resource === 'cpu' ? 1000 : 1;
  return value === undefined ? null : Math.round(value * perUnit) / perUnit;
}

export function quantilesOf(sketch: Sketch, resource: Sized): Quantiles {
  const tidy = (value: number | undefined) => tidied(resource, value);
  return { p50: tidy(sketch.quantile(0.5)), p95: tidy(sketch.quantile(0.95)), peak: tidy(sketch.peak) };
}

export const shareOfCluster = (waste: Resources | null, allocatable: Resources): number | null =>
  waste &&
  Math.max(
    allocatable.cpuMillis && waste.cpuMillis / allocatable.cpuMillis,
    allocatable.memoryBytes && waste.memoryBytes / allocatable.memoryBytes,
  );

function reportOn(
  subject: Subject,
  adviceOn: (resource: Sized) => Advice,
  period: Period | undefined,
): ContainerReport {
  const { container, seen } = subject;
  const { readMs, periods, throttledPeriods } = seen.throttling;
  const usageOf = (resource: Sized): ResourceUsage => ({
    request: roundUp(container.requests[resource] ?? 0) || null,
    limit: roundUp(container.limits[resource] ?? 0) || null,
    ...quantilesOf(seen[FIELD_OF[resource]], resource),
    startupPeak: startupPeakOf(seen, resource) ?? null,
    verticalAutoscaler: verticalAdviceOn(subject, resource),
    ...adviceOn(resource),
  });
  return {
    name: container.name,
    coverage: period ? Math.min(1, seen.coveredMs / Math.max(1, period.to - period.from)) : null,
    data: seen.coveredMs > 0 ? dataBasisOf(seen) : null,
    oomKills: seen.oomKills.size,
    throttling:
      readMs > 0
        ? { seconds: Math.round(throttledMsOf(seen) / 1000), share: Math.min(1, throttledPeriods / (periods || 1)) }
        : null,
    leaderP95Millis: tidied('cpu', leaderP95Of(seen)),
    cpuMillis: usageOf('cpu'),
    memoryBytes: usageOf('memory'),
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
function totalsOf(pods: readonly PodRecord[], subjects: readonly Subject[]): Pick<Totals, 'requested' | 'waste'> {
  const wasteOf = (resource: Sized) => {
    const needs = new Map(
      subjects.map(({ container, seen }) => [container.name, tidied(resource, usedOf(seen, resource))]),
    );
    return Math.floor(sumOf(pods, ({ spec }) => excessOf(spec, resource, needs)));
  };
  const waste = { cpuMillis: wasteOf('cpu'), memoryBytes: wasteOf('memory') };
  return {
    requested: { cpuMillis: requestedBy(pods, 'cpu'), memoryBytes: requestedBy(pods, 'memory') },
    waste: subjects.some(({ seen }) => seen.cpuMillis.peak !== undefined) ? waste : null,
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
  const hpas = hpasOf(view, workload);
  const advisors = { cpu: advisorOn('cpu', hpas, subjects), memory: advisorOn('memory', hpas, subjects) };
  const containers = subjects.map((subject) =>
    reportOn(subject, (resource) => advisors[resource](subject), context.period),
  );
  const changes = changesOf(containers);
  const unknowns = unknownsOf(subjects.filter(({ container }) => changes.has(container.name)));
  const risks = risksOf(spec, seen);
  const totals = totalsOf(bound, subjects);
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
    unknowns,
    caveat: caveatOf(unknowns),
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
