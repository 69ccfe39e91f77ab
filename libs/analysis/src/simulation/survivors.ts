// The load that a workload's lost replicas leave to the others, taken to be spread evenly over them.
import {
  desiredReplicas,
  hasSpread,
  objectKey,
  type ClusterView,
  type HpaRecord,
  type PodRecord,
  type UsageSample,
  type WorkloadRef,
} from '@bayplan/cluster';
import { sumOf, type Work } from '@bayplan/common';
import { agree, counted, formatAmount, formatResource, listed } from '@bayplan/format';
import { hpasOf, isServing } from '@bayplan/simulator';

const FIELDS = { cpu: 'cpuMillis', memory: 'memoryBytes' } as const;
type Resource = keyof typeof FIELDS;

/** An HPA leaves the replicas alone while usage is within this share of its target. */
const HPA_TOLERANCE = 0.1;

interface Excess {
  readonly container: string;
  readonly resource: Resource;
  /** For each survivor. */
  readonly needed: number;
  readonly limit: number;
}

export interface SurvivorLoad {
  readonly workload: WorkloadRef;
  readonly survivors: number;
  readonly excesses: readonly Excess[];
  /** How many replicas its HPA would add. Undefined without one, or where that one's targets are not known. */
  readonly hpaAdds: number | undefined;
  readonly isAtMaxReplicas: boolean;
}

const isResource = (name: string): name is Resource => Object.hasOwn(FIELDS, name);

const usedBy = (pods: readonly PodRecord[], usage: UsageSample, resource: Resource, container?: string) =>
  sumOf(pods, (pod) =>
    sumOf(usage.pods.get(objectKey(pod)) ?? [], (used) =>
      used.name === (container ?? used.name) ? used[FIELDS[resource]] : 0,
    ),
  );

const runningContainers = ({ spec }: PodRecord) => [
  ...spec.containers,
  ...(spec.initContainers ?? []).filter(({ sidecar }) => sidecar),
];

/** What an HPA wants each pod to use. It cannot work out a share where a container has no request. */
function targetOf(pod: PodRecord, { name, container, utilization, averageValue }: HpaRecord['resources'][number]) {
  if (utilization === undefined) return averageValue;
  const requests = runningContainers(pod)
    .filter((each) => each.name === (container ?? each.name))
    .map((each) => each.requests?.[name]);
  return requests.every(Boolean) ? (sumOf(requests, (amount = 0) => amount) * utilization) / 100 : undefined;
}

/**
 * The controller counts pods that are missing or not Ready as idle, so it goes by the total load, which a loss does
 * not change. It adds replicas only where all of them together are above its target.
 */
function replicasAddedBy(hpa: HpaRecord, pods: readonly PodRecord[], current: number, usage: UsageSample) {
  const wishes = hpa.resources.flatMap((metric) => {
    const target = pods[0] && targetOf(pods[0], metric);
    if (!target || !isResource(metric.name)) return [];
    const replicas = usedBy(pods, usage, metric.name, metric.container) / target;
    return replicas > current * (1 + HPA_TOLERANCE) ? Math.ceil(replicas) : current;
  });
  return wishes.length > 0 ? Math.max(0, Math.min(hpa.maxReplicas, Math.max(...wishes)) - current) : undefined;
}

/** Undefined where a replica's usage is not known, or where there is nothing to tell. */
function survivorLoadOf(
  view: ClusterView,
  usage: UsageSample | undefined,
  workload: WorkloadRef,
  survivors: number,
): SurvivorLoad | undefined {
  const pods = [...view.podsOf(workload)].filter((pod) => hasSpread(pod) && isServing(view, pod));
  const [sample] = pods;
  if (!usage || !sample || survivors === 0 || survivors >= pods.length) return undefined;
  if (pods.some((pod) => !usage.pods.get(objectKey(pod)))) return undefined;
  const excesses = runningContainers(sample).flatMap(({ name: container, limits }) =>
    (['cpu', 'memory'] as const).flatMap((resource) => {
      const [limit, needed] = [limits?.[resource], usedBy(pods, usage, resource, container) / survivors];
      return limit && needed > limit ? [{ container, resource, needed, limit }] : [];
    }),
  );
  const [hpa] = hpasOf(view, workload);
  const current = desiredReplicas(view, workload) ?? pods.length;
  const hpaAdds = hpa && replicasAddedBy(hpa, pods, current, usage);
  const isAtMaxReplicas = hpa !== undefined && current >= hpa.maxReplicas;
  return excesses.length > 0 || hpaAdds ? { workload, survivors, excesses, hpaAdds, isAtMaxReplicas } : undefined;
}

function describeExcess({ container, resource, needed, limit }: Excess): string {
  const amounts = `${container} would need ${formatResource(resource, needed)}, and is limited to ${formatAmount(resource, limit)}`;
  return resource === 'cpu' ? `The container ${amounts}.` : `If memory follows load, the container ${amounts}.`;
}

function describeSurvivorLoad({ workload, survivors, excesses, hpaAdds, isAtMaxReplicas }: SurvivorLoad): string {
  const takers = survivors === 1 ? 'one replica' : counted(survivors, 'replica');
  const hpa = hpaAdds
    ? `Its HPA would add ${counted(hpaAdds, 'replica')}, which ${agree(hpaAdds, 'needs', 'need')} room too.`
    : hpaAdds === 0 &&
      `Its HPA would add none, since it ${isAtMaxReplicas ? 'is at its maximum' : 'counts the lost replicas as idle'}.`;
  return [`The load of ${objectKey(workload)} would fall on ${takers}.`, ...excesses.map(describeExcess), hpa]
    .filter(Boolean)
    .join(' ');
}

export function* survivorLoadsOf(
  view: ClusterView,
  usage: UsageSample | undefined,
  harmed: readonly (WorkloadRef & { readonly replicasAtWorst: number })[],
): Work<SurvivorLoad[]> {
  const loads: SurvivorLoad[] = [];
  for (const { namespace, kind, name, replicasAtWorst } of usage ? harmed : []) {
    const load = survivorLoadOf(view, usage, { namespace, kind, name }, replicasAtWorst);
    if (load) loads.push(load);
    yield;
  }
  return loads;
}

/** Running out of CPU is sure, where running out of memory is a guess, so those come first. */
export function notesOnLoads(loads: readonly SurvivorLoad[], inFull: number): string[] {
  const lacksCpu = ({ excesses }: SurvivorLoad) => Number(excesses.some(({ resource }) => resource === 'cpu'));
  const overload = ({ excesses }: SurvivorLoad) => Math.max(0, ...excesses.map(({ needed, limit }) => needed / limit));
  const sorted = loads.toSorted((a, b) => lacksCpu(b) - lacksCpu(a) || overload(b) - overload(a));
  const rest = sorted.slice(inFull).map(({ workload }) => objectKey(workload));
  const more = rest.length > 0 ? [`The load may be too much for the survivors of ${listed(rest)} too.`] : [];
  return [...sorted.slice(0, inFull).map(describeSurvivorLoad), ...more];
}
