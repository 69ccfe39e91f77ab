import { oomKillId, type OomKill } from '@bayplan/analysis/rollups';
import type { Period } from '@bayplan/analysis/usage';
import { hashText, objectKey, type ClusterView, type PodRecord } from '@bayplan/cluster';
import { chunksOf, entryOf, MINUTE_MS, SECOND_MS } from '@bayplan/common';
import { ownLabel, withExported, type Labels, type Matchers } from '../client/promql';
import { STEP_MS, type Querier } from './querier';
import { containerOf, podKeyOf, podNameOf, Selection, type PodName } from './selection';
import { STATE } from './series-names';

export type PastKill = OomKill & { readonly pod: string; readonly at: number };

const OOM: Matchers = { reason: 'OOMKilled' };
const IDENTITY = withExported('namespace', 'pod', 'uid', 'container');
/** A restart comes at most a back-off of five minutes after its kill, and is then scraped. */
const NOTICED_WITHIN_MS = 2 * STEP_MS;

const PODS_AT_ONCE = 25;

const merged = (query: string) => `max by (${IDENTITY}) (${query})`;

/** Older versions of kube-state-metrics list every reason, with 0 for those that do not apply. */
const QUERIES = {
  isKilled: (pods: Selection) => `${merged(pods.of(STATE.endReason, OOM))} == 1`,
  wasKilled: (pods: Selection) => `${merged(pods.of(STATE.lastEndReason, OOM))} == 1`,
  lastEndedAt: (pods: Selection) => merged(pods.of(STATE.lastEndedAt)),
  restarts: (pods: Selection) => merged(pods.of(STATE.restarts)),
  limitBytes: (pods: Selection) => merged(pods.of(STATE.limits, { resource: 'memory' })),
};

type Figure = keyof typeof QUERIES;
type Status = Partial<Record<Figure, number>>;

/** One container of one pod, by the minute. */
interface Timeline {
  readonly labels: Labels;
  readonly statuses: Map<number, Status>;
}

/** A kill as the series show it. `run` is the number of restarts before it. */
interface Sighting {
  readonly seenAt: number;
  readonly endedAt: number | undefined;
  readonly run: number | undefined;
  readonly limitBytes: number;
}

/** A reason is a state, which lasts until the next end. So a kill is a new time of ending, or else a restart. */
function sightingsIn({ statuses }: Timeline): Sighting[] {
  const found = new Map<string, Sighting>();
  let [restartsBefore, limitBefore]: (number | undefined)[] = [];
  for (const [seenAt, { isKilled, wasKilled, lastEndedAt, restarts, limitBytes: limitNow }] of [...statuses].sort(
    ([a], [b]) => a - b,
  )) {
    const limitBytes = limitBefore ?? limitNow ?? 0;
    const see = (run: number | undefined, endedAt?: number) =>
      entryOf(found, endedAt ? `at ${endedAt}` : `run ${run}`, () => ({ seenAt, endedAt, run, limitBytes }));
    if (wasKilled && lastEndedAt) see(undefined, lastEndedAt * SECOND_MS);
    else if (wasKilled && restarts === undefined) see(0);
    else if (wasKilled && restarts !== undefined) {
      // Before its first restart, a container can only have been killed in its first run.
      if (restarts === 0) see(0);
      for (let run = Math.max(0, restartsBefore ?? restarts - 1); run < restarts; run++) see(run);
    }
    if (isKilled) see(restarts ?? 0);
    [restartsBefore, limitBefore] = [restarts ?? restartsBefore, limitNow ?? limitBefore];
  }
  return [...found.values()];
}

const precedes = (endedAt: number, { seenAt }: Sighting) => endedAt <= seenAt && endedAt > seenAt - NOTICED_WITHIN_MS;

/** Where its pod and its time are known, a kill has the ID that it gets when Bayplan sees it happen. */
function killsOf(timeline: Timeline, present: PodRecord | undefined): PastKill[] {
  const { labels } = timeline;
  const [pod, container] = [podKeyOf(labels), containerOf(labels)];
  const sightings = sightingsIn(timeline);
  const isSame = present && (ownLabel(labels, 'uid') ?? present.uid) === present.uid;
  const shownAt = isSame ? present.oomKills?.find((kill) => kill.container === container)?.at : undefined;
  const times = sightings.flatMap(({ endedAt }) => endedAt ?? []);
  // One that was caught before its restart is seen again, with its time, afterwards.
  const distinct = sightings.filter((one) => one.endedAt ?? !times.some((endedAt) => precedes(endedAt, one)));
  // The pod shows its last kill, so no sighting after it is of another.
  const shown =
    shownAt === undefined ? undefined : distinct.findLast(({ seenAt, endedAt }) => !endedAt && seenAt >= shownAt);
  return distinct.map((sighting) => {
    const { seenAt, run, limitBytes } = sighting;
    const at = sighting === shown ? shownAt : sighting.endedAt;
    const uid = ownLabel(labels, 'uid') ?? ((at ?? 0) >= (present?.createdAt ?? 0) ? present?.uid : undefined);
    return uid && at
      ? { id: oomKillId(uid, at), pod, container, at, limitBytes }
      : {
          id: hashText(`${uid ?? pod}/${container}#${at ?? run}`),
          pod,
          container,
          at: at ?? seenAt - 1,
          limitBytes,
          isVague: true,
        };
  });
}

/** Leaves out those whose last kill was earlier, and that have not restarted since. */
function suspectsQuery(namespaces: Selection, range: string): string {
  const ever = (metric: string) =>
    merged(namespaces.of(metric, OOM, (selector) => `max_over_time(${selector}[${range}])`));
  const before = (metric: string, matchers?: Matchers) =>
    merged(namespaces.of(metric, matchers, (selector) => `${selector} offset ${range}`));
  const restarted = `${merged(namespaces.of(STATE.restarts))} != ${before(STATE.restarts)}`;
  const settled = (metric: string) =>
    `${before(metric, OOM)} == 1 and ${merged(namespaces.of(metric, OOM))} == 1 unless ${restarted}`;
  return [STATE.lastEndReason, STATE.endReason]
    .map((metric) => `(${ever(metric)} == 1 unless (${settled(metric)}))`)
    .join(' or ');
}

/** The OOM kills in the period, of those pods in these namespaces that are wanted. */
export async function readKills(
  querier: Querier,
  view: ClusterView,
  namespaces: readonly string[],
  { from, to }: Period,
  isWanted: (pod: string) => boolean,
): Promise<PastKill[]> {
  const { prometheus } = querier;
  const period = { from: from - NOTICED_WITHIN_MS, to: to + NOTICED_WITHIN_MS };
  const suspects = await querier.over({
    kind: 'suspects',
    names: namespaces,
    period,
    query: (some, range) => suspectsQuery(Selection.ofNamespaces(prometheus, some), range),
  });
  const pods = new Map(suspects.map(({ labels }): [string, PodName] => [podKeyOf(labels), podNameOf(labels)]));
  const kills: PastKill[] = [];
  // One at a time would be many queries, and all at once many statuses.
  for (const names of chunksOf(
    [...pods.values()].filter((pod) => isWanted(objectKey(pod))),
    PODS_AT_ONCE,
  )) {
    const timelines = new Map<string, Timeline>();
    for (const figure of Object.keys(QUERIES) as Figure[]) {
      const query = (some: readonly PodName[]) => QUERIES[figure](Selection.ofPods(prometheus, some, true));
      for (const { labels, times, values } of await querier.range({ kind: figure, names, period, query }, MINUTE_MS)) {
        const key = [podKeyOf(labels), ownLabel(labels, 'uid'), containerOf(labels)].join('/');
        if (!timelines.has(key) && figure !== 'isKilled' && figure !== 'wasKilled') continue;
        const { statuses } = entryOf(timelines, key, () => ({ labels, statuses: new Map<number, Status>() }));
        for (const [i, time] of times.entries()) entryOf(statuses, time, (): Status => ({}))[figure] = values[i];
      }
    }
    for (const timeline of timelines.values()) {
      const { namespace, name } = podNameOf(timeline.labels);
      if (names.some((pod) => pod.namespace === namespace && pod.name === name))
        kills.push(...killsOf(timeline, view.get('Pod', namespace, name)));
    }
  }
  return kills.filter(({ at }) => at >= from && at < to);
}
