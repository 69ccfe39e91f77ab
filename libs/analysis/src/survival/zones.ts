import {
  hasSpread,
  objectKey,
  priorityOf,
  distinctWorkloads,
  type ClusterView,
  type PodRecord,
  type UsageSample,
  type WorkloadRef,
} from '@bayplan/cluster';
import { byName, EVERY_NAMESPACE, type Work } from '@bayplan/common';
import { agree, counted, listed } from '@bayplan/format';
import type { SchedulerConfig } from '@bayplan/scheduler';
import { staysDown, stopsServing, type Casualty } from '../findings';
import { takesWorkload, type ChosenNamespaces } from '../inventory';
import { basisOf, effortOfMoving, movablePods, notesOnLoads, zonesToLose } from '../simulation';
import { loseDomain } from './casualties';
import { overloadsAfterLosing } from './loads';
import { servesNow } from './objectives';
import { DOUBTS } from './wording';

/** Three zones of about 1,200 nodes with 30 pods each. */
const MAX_EFFORT = 45_000_000;

/** The worst of it. The what-if has the rest. */
const MAX_SENTENCES = 2;

/** Worst first. `interrupted` and `degraded` end, or can be lived with. */
type ZoneVerdict = 'outage' | 'unknown' | 'interrupted' | 'degraded' | 'unharmed';

/** Those with a pod in the zone that do not serve as it is. */
function* downAlready(view: ClusterView, pods: readonly PodRecord[]): Work<WorkloadRef[]> {
  const down: WorkloadRef[] = [];
  const servers = pods
    .filter((pod) => hasSpread(pod) && priorityOf(pod) >= 0)
    .flatMap((pod) => view.workloadOf(pod) ?? []);
  for (const workload of distinctWorkloads(servers)) {
    if (!servesNow(view, workload)) down.push(workload);
    yield;
  }
  return down.sort(byName);
}

function judge(
  all: readonly Casualty[],
  alreadyDown: readonly WorkloadRef[],
  newNodes: number,
): { verdict: ZoneVerdict; message: string } {
  const casualties = all.filter(({ replicasBefore, needed }) => replicasBefore >= needed);
  const replicated = casualties.filter(({ replicasBefore }) => replicasBefore > 1);
  const down = casualties.filter(staysDown);
  const groups = [
    ['outage', down.filter(({ doubt }) => !doubt), 'would stay down'],
    ['unknown', down.filter(({ doubt }) => doubt === 'autoscaler'), `would stay down ${DOUBTS.autoscaler}`],
    ['unknown', down.filter(({ doubt }) => doubt === 'unchecked'), 'might stay down, which could not be checked'],
    [
      'interrupted',
      replicated.filter((each) => stopsServing(each) && !staysDown(each)),
      'would be down until replacements are Ready',
    ],
    ['degraded', casualties.filter((each) => !stopsServing(each)), 'would keep serving with fewer replicas'],
  ] as const;
  const present = groups.filter(([, own]) => own.length > 0);
  const sentences = present.map(
    ([, own, text]) =>
      `${listed(
        own.map(({ workload }) => objectKey(workload)),
        2,
      )} ${text}.`,
  );
  const singles = casualties.filter(
    (each) => each.replicasBefore === 1 && !staysDown(each) && stopsServing(each),
  ).length;
  const restarts =
    singles > 0
      ? [`${singles} with a single replica would be down until ${agree(singles, 'it starts', 'they start')} elsewhere.`]
      : [];
  const [worst = 'unharmed'] = present[0] ?? [];
  const verdict = singles > 0 && (worst === 'unharmed' || worst === 'degraded') ? 'interrupted' : worst;
  const already =
    alreadyDown.length > 0
      ? [`${listed(alreadyDown.map(objectKey), 2)} ${agree(alreadyDown.length, 'is', 'are')} down already.`]
      : [];
  const fine = `Every ${singles + already.length > 0 ? 'other ' : ''}workload keeps serving, and gets its replicas back.`;
  return {
    verdict,
    message: [
      ...sentences.slice(0, MAX_SENTENCES),
      ...restarts,
      ...already,
      ...(present.length === 0 ? [fine] : []),
      ...(newNodes > 0
        ? [`Autoscalers have to add ${counted(newNodes, 'node')}, and the cloud may have no capacity.`]
        : []),
    ].join(' '),
  };
}

/** What the loss of each zone would do, by name. Placeholders, DaemonSets and batch work do not count. */
export function* zoneLosses(view: ClusterView, scheduler: SchedulerConfig, usage: UsageSample | undefined) {
  const basis = yield* basisOf(view, scheduler);
  const losses = [];
  const zones = zonesToLose(view).sort(byName);
  for (const zone of zones) {
    const pods = movablePods(view, zone);
    const isAffordable = effortOfMoving(view, pods) * zones.length <= MAX_EFFORT;
    const loss = isAffordable ? yield* loseDomain(basis, zone, () => true) : undefined;
    const harm = loss && {
      casualties: loss.aftermaths.map(({ casualty }) => casualty),
      alreadyDown: yield* downAlready(view, pods),
      newNodes: loss.newNodes,
    };
    const loads = yield* overloadsAfterLosing(view, usage, [zone]);
    losses.push({ name: zone.name, nodes: zone.nodes.length, harm, loads });
  }
  return losses;
}

type ZoneLosses = ReturnType<typeof zoneLosses> extends Generator<unknown, infer Losses> ? Losses : never;

const TOO_LARGE = {
  verdict: 'unknown',
  message: 'It is too large to be simulated here. Ask for it as a what-if.',
} as const;

/** Whether the chosen namespaces can do without each zone. */
export function zoneOutlooks(losses: ZoneLosses, chosen: ChosenNamespaces = EVERY_NAMESPACE) {
  const isTheirs = ({ workload }: { workload: WorkloadRef }) => takesWorkload(chosen, workload);
  return losses.map(({ name, nodes, harm, loads }) => {
    const alreadyDown = harm?.alreadyDown.filter((workload) => isTheirs({ workload })) ?? [];
    const judged = harm ? judge(harm.casualties.filter(isTheirs), alreadyDown, harm.newNodes) : TOO_LARGE;
    return { name, nodes, ...judged, loads: notesOnLoads(loads.filter(isTheirs), 1) };
  });
}
