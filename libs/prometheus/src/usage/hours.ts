import { ORIGIN, startOf, WorkloadRollup, type ReplicaDetail, type ReplicaUsage } from '@bayplan/analysis/rollups';
import type { Period } from '@bayplan/analysis/usage';
import { objectKey, parseWorkloadKey, type ClusterView } from '@bayplan/cluster';
import { compareText, entryOf, groupBy, HOUR_MS, SECOND_MS, type Work } from '@bayplan/common';
import { readKills } from './kills';
import { readOwnedPods, type OwnedPod } from './owners';
import { STEP_MS, type Querier } from './querier';
import { PEAK_MS, readSteps, type ContainerSteps } from './steps';
import { survey, type Survey } from './survey';

/** By `workloadKey`, and then by the hour's start. */
export type WorkloadHours = Map<string, Map<number, WorkloadRollup>>;

export interface HoursWanted {
  readonly view: ClusterView;
  /** In whole steps, and a day at most. */
  readonly period: Period;
  /** By default, every workload in the view's namespaces, gone or not. */
  readonly workload?: string;
  readonly run: (work: Work<void>) => Promise<void>;
}

/** Owners and kills are read for namespaces with about this many pods at once. */
const PODS_PER_SHARD = 1000;
/** Usage is read for whole workloads with about this many pods at once, since replicas are compared. */
const PODS_PER_BATCH = 150;
/** A workload with more replicas than fit is read a few hours at a time. */
const MAX_POD_HOURS = 12_000;

/** In order. An item that is too heavy is alone. */
function packed<T>(items: Iterable<T>, weightOf: (item: T) => number, most: number): T[][] {
  const packs: T[][] = [];
  let weight = Infinity;
  for (const item of items) {
    if ((weight += weightOf(item)) > most) {
      packs.push([]);
      weight = weightOf(item);
    }
    packs.at(-1)?.push(item);
  }
  return packs;
}

/** Cut at each multiple of that length, oldest first. */
export function partsOf({ from, to }: Period, lengthMs: number): Period[] {
  const parts: Period[] = [];
  for (let start = startOf(from, lengthMs); start < to; start += lengthMs)
    parts.push({ from: Math.max(from, start), to: Math.min(to, start + lengthMs) });
  return parts.filter((part) => part.to > part.from);
}

const hasUsage = (replica: ReplicaDetail): replica is ReplicaUsage => 'cpuMillis' in replica;

const owns = ({ onlyAt }: OwnedPod, stepEnd: number) => onlyAt?.has(stepEnd) ?? true;

function* rollUp(
  containers: readonly { readonly pod: OwnedPod; readonly steps: ContainerSteps }[],
  period: Period,
  { showsKillsAt }: Survey,
  hourAt: (time: number) => WorkloadRollup,
): Work<void> {
  for (let step = 0; period.from + step * STEP_MS < period.to; step++) {
    const replicas: ReplicaDetail[] = [];
    const end = period.from + (step + 1) * STEP_MS;
    for (const { pod, steps } of containers) {
      const replica = owns(pod, end) && steps.at(step);
      if (replica) replicas.push(replica);
    }
    if (replicas.length === 0) continue;
    // The step that ends on the hour belongs to the hour before.
    const time = end - 1;
    const reading = {
      time,
      weight: STEP_MS / SECOND_MS,
      peakWeight: PEAK_MS / SECOND_MS,
      coversMs: STEP_MS,
      killsUnread: !showsKillsAt.has(end),
      origin: 'prometheus',
    } as const;
    const [hour, measured] = [hourAt(time), replicas.filter(hasUsage)];
    if (measured.length > 0) hour.add(measured, reading);
    // A container that lived for one scrape has no rate, and its throttling would count the step twice.
    if (measured.length < replicas.length)
      hour.addDetail(
        replicas.flatMap((replica) => (hasUsage(replica) ? [] : { ...replica, cfs: undefined })),
        reading,
      );
    if (step % 12 === 0) yield;
  }
}

async function readBatch(
  querier: Querier,
  { view, period, run }: HoursWanted,
  batch: readonly (readonly [string, OwnedPod[]])[],
  surveyed: Survey,
) {
  const hours: WorkloadHours = new Map(batch.map(([workload]) => [workload, new Map<number, WorkloadRollup>()]));
  const hourOf = (workload: string, time: number) =>
    entryOf(
      entryOf(hours, workload, () => new Map<number, WorkloadRollup>()),
      startOf(time, HOUR_MS),
      () => new WorkloadRollup(),
    );
  const replicas = Math.max(1, ...batch.map(([workload]) => view.podsOf(parseWorkloadKey(workload)).size));
  const lengthMs = Math.max(1, Math.floor(MAX_POD_HOURS / replicas)) * HOUR_MS;
  for (const part of lengthMs >= period.to - period.from ? [period] : partsOf(period, lengthMs)) {
    const steps = await readSteps(
      querier,
      batch.flatMap(([, pods]) => pods),
      part,
      surveyed.mayBeExported,
    );
    await run(
      (function* () {
        for (const [workload, pods] of batch) {
          const containers = pods.flatMap((pod) =>
            [...(steps.get(objectKey(pod))?.values() ?? [])].map((own) => ({ pod, steps: own })),
          );
          if (containers.length > 0) yield* rollUp(containers, part, surveyed, (time) => hourOf(workload, time));
        }
      })(),
    );
  }
  return { hours, hourOf };
}

/** Gives a few workloads at a time, each of them once and whole, with the share of the work that is then done. */
export async function* readHours(
  querier: Querier,
  wanted: HoursWanted,
): AsyncGenerator<{ hours: WorkloadHours; done: number }> {
  const { view, period, workload } = wanted;
  const workloads = workload === undefined ? view.workloads() : [parseWorkloadKey(workload)];
  const sizes = new Map<string, number>();
  for (const each of workloads)
    sizes.set(each.namespace, (sizes.get(each.namespace) ?? 0) + Math.max(1, view.podsOf(each).size));
  const shards = packed([...sizes.keys()].sort(compareText), (name) => sizes.get(name) ?? 0, PODS_PER_SHARD);
  for (const [shard, namespaces] of shards.entries()) {
    const surveyed = await survey(querier, namespaces, period);
    const owned = await readOwnedPods(querier, view, namespaces, period);
    const pods = owned.pods.filter((pod) => pod.workload === (workload ?? pod.workload));
    const byName = groupBy(pods, objectKey);
    const found = await readKills(querier, view, namespaces, period, (pod) => byName.has(pod));
    const kills = groupBy(
      found,
      ({ pod, at }) => byName.get(pod)?.find((each) => owns(each, startOf(at, STEP_MS) + STEP_MS))?.workload,
    );
    const byWorkload = [...groupBy(pods, (pod) => pod.workload)].sort(([a], [b]) => compareText(a, b));
    const batches = packed(byWorkload, ([, own]) => own.length, PODS_PER_BATCH);
    for (const [i, batch] of batches.entries()) {
      const { hours, hourOf } = await readBatch(querier, wanted, batch, surveyed);
      for (const [key, own] of hours) {
        for (const kill of kills.get(key) ?? []) hourOf(key, kill.at).addOomKill(kill);
        if (!owned.hasOwners) for (const hour of own.values()) hour.origins |= ORIGIN.withoutOwners;
        if (own.size === 0) hours.delete(key);
      }
      yield { hours, done: (shard + (i + 1) / batches.length) / shards.length };
    }
  }
}
