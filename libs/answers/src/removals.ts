// Removals as the API gives them, and the answers of a cluster that has no history.
import { absentNamespaces, chooseNamespaces, requireTarget } from '@bayplan/analysis/inventory';
import { removalsInSight, tellRemoval } from '@bayplan/analysis/removals';
import type { PageQuery } from '@bayplan/api/common';
import type { Attribution as ToldAttribution } from '@bayplan/api/history';
import type { Disruptions, DisruptionsQuery, Removal, RemovalsPage, RemovalsQuery } from '@bayplan/api/removals';
import {
  disruptsWorkload,
  objectKey,
  parseWorkloadKey,
  workloadKey,
  type Attribution,
  type ClusterView,
  type PlacementEvent,
  type PodRemoval,
  type RemovalActor,
} from '@bayplan/cluster';
import { compareText, groupBy, sumOf, type NamespaceSet, type Work } from '@bayplan/common';
import { formatTime } from '@bayplan/format';
import { mapPage, pageOf } from './paging';

interface Saved {
  readonly view: ClusterView;
  readonly visible: NamespaceSet;
  readonly events: readonly PlacementEvent[];
}

interface Count {
  readonly workload: string;
  readonly actor: RemovalActor;
  readonly count: number;
  readonly lastTime: number;
}

/** As text, it sorts the largest first. */
const descending = (value: number) => String(Number.MAX_SAFE_INTEGER - Math.round(value)).padStart(17, '0');

export const describeAttribution = (attribution: Attribution): ToldAttribution => ({
  actor: attribution.actor,
  reason: attribution.reason ?? null,
  certain: attribution.certain,
  message: tellRemoval(attribution),
});

export const describeRemoval = (removal: PodRemoval): Removal => ({
  time: formatTime(removal.time),
  inferred: removal.inferred,
  pod: { namespace: removal.pod.namespace, name: removal.pod.name, uid: removal.pod.uid ?? null },
  workload: removal.workload === undefined ? null : parseWorkloadKey(removal.workload),
  node: removal.node ?? null,
  ...describeAttribution(removal),
});

export function rankDisruptions(counts: readonly Count[], query: PageQuery) {
  const items = [...groupBy(counts, ({ workload }) => workload)].map(([key, own]) => ({
    workload: parseWorkloadKey(key),
    disruptions: sumOf(own, ({ count }) => count),
    actors: [...groupBy(own, ({ actor }) => actor)]
      .map(([actor, alike]) => ({ actor, disruptions: sumOf(alike, ({ count }) => count) }))
      .sort((a, b) => b.disruptions - a.disruptions || compareText(a.actor, b.actor)),
    lastAt: formatTime(own.reduce((last, { lastTime }) => Math.max(last, lastTime), 0)),
  }));
  return pageOf(items, ({ disruptions, workload }) => `${descending(disruptions)} ${workloadKey(workload)}`, query);
}

const inRange = (removals: readonly PodRemoval[], { from, to }: Pick<RemovalsQuery, 'from' | 'to'>) =>
  removals.filter(({ time }) => (!from || time >= Date.parse(from)) && (!to || time <= Date.parse(to)));

function fullKeyOf({ view, visible }: Saved, text: string): string {
  const key = parseWorkloadKey(text);
  const target = key.name ? key : { namespace: key.namespace, kind: undefined, name: key.kind };
  return workloadKey(
    requireTarget(
      view.workloads().filter(({ namespace }) => visible.has(namespace)),
      target,
    ),
  );
}

export function* savedRemovals(saved: Saved, query: RemovalsQuery): Work<RemovalsPage> {
  const [{ view, visible, events }, { pod, node, actor }] = [saved, query];
  const chosen = chooseNamespaces(saved, query);
  const workload = query.workload && fullKeyOf(saved, query.workload);
  const all = yield* removalsInSight(view, events);
  const matching = inRange(all, query).filter(
    (removal) =>
      chosen.has(removal.pod.namespace) &&
      (!pod || objectKey(removal.pod) === pod) &&
      (!node || removal.node === node) &&
      (!workload || removal.workload === workload) &&
      (!actor || actor.includes(removal.actor)),
  );
  const [podNamespace = '', podName = ''] = pod?.split('/') ?? [];
  const isAbsent = {
    namespace: absentNamespaces(saved, query).length > 0,
    pod: pod && !(visible.has(podNamespace) && view.get('Pod', podNamespace, podName)),
    node: node && !view.node(node),
  };
  const unmatched = (['namespace', 'pod', 'node'] as const).filter((name) => matching.length === 0 && isAbsent[name]);
  const page = pageOf(matching, ({ time, pod: it }) => `${descending(time)} ${objectKey(it)} ${it.uid}`, query);
  return { ...mapPage(page, describeRemoval), gaps: [], keptFrom: null, unmatched };
}

export function* savedDisruptions(saved: Saved, query: DisruptionsQuery): Work<Disruptions> {
  const chosen = chooseNamespaces(saved, query);
  const counts = inRange(yield* removalsInSight(saved.view, saved.events), query)
    .filter((removal) => disruptsWorkload(removal) && chosen.has(removal.pod.namespace))
    .map(({ workload = '', actor, time }) => ({ workload, actor, count: 1, lastTime: time }));
  return { ...rankDisruptions(counts, query), gaps: [], keptFrom: null };
}
