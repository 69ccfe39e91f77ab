import { Injectable, type BeforeApplicationShutdown, type OnModuleDestroy } from '@nestjs/common';
import {
  withoutDetails,
  type Finding,
  type JudgedFinding,
  type Objective,
  type Outcome,
  type Survival,
} from '@bayplan/analysis/findings';
import { affordableDetails, RULES, type DetailContext } from '@bayplan/analysis/rules';
import {
  checkSurvival,
  judgeWithObjectives,
  recordedBreach,
  withBreaches,
  type Judged,
  type ObjectiveSpan,
} from '@bayplan/analysis/survival';
import { objectivesIn } from '@bayplan/answers';
import type { ClusterView } from '@bayplan/cluster';
import { messageOf, type Work } from '@bayplan/common';
import { runInSlices, SharedWork, trackProgress, unlessAborted } from '@bayplan/slices';
import { steadyNow } from '../clock';
import { Clusters } from '../clusters/clusters';
import type { ObservedCluster } from '../clusters/observed-cluster';
import type { Read } from '../clusters/read';
import { Histories } from '../history/histories';
import { Moments, type Moment } from '../moments/moments';
import { Rollups } from '../rollups/rollups';
import { Settings } from '../settings';
import { atMost } from '../tasks/at-most';
import { FindingDetails } from './finding-details';
import { LiveFindings, type FindingsListener } from './live-findings';
import { FindingOutcomes } from './finding-outcomes';
import { ObjectiveRecorder } from './objective-recorder';

/** Beyond those that are always affordable, findings are detailed only within this time. */
const DETAIL_BUDGET_MS = 2000;
const STOP_WAIT_MS = 2000;
/** An objective's state is recorded at the next contact with the cluster, which is seconds later. */
const RECORDING_LAG_MS = 15_000;

/** Does the work once for each past view, for as long as somebody waits for it. */
function onceFor<T>(known: WeakMap<ClusterView, SharedWork<T>>, { view, signal }: Moment, work: () => Work<T>) {
  let shared = known.get(view);
  if (!shared || shared.isAbandoned) known.set(view, (shared = new SharedWork((left) => runInSlices(work(), left))));
  return shared.wait(signal);
}

@Injectable()
export class FindingsService implements OnModuleDestroy, BeforeApplicationShutdown {
  readonly #followed = new Map<ObservedCluster, { live: LiveFindings; details: FindingDetails }>();
  #pastFindings = new WeakMap<ClusterView, SharedWork<Judged>>();
  #pastSurvivals = new WeakMap<ClusterView, SharedWork<Survival>>();
  readonly #recorders: ObjectiveRecorder[] = [];
  #objectives: readonly Objective[];

  constructor(
    clusters: Clusters,
    private readonly moments: Moments,
    private readonly settings: Settings,
    private readonly rollups: Rollups,
    private readonly outcomes: FindingOutcomes,
    private readonly histories: Histories,
  ) {
    this.#objectives = objectivesIn(settings.config.objectives);
    for (const cluster of clusters.all) {
      const rules = { ...this.#rulesOf(cluster), recentPeaks: rollups.recentPeaksOf(cluster) };
      const live = new LiveFindings(cluster, rules, this.objectives);
      const followed = { live, details: new FindingDetails(cluster.log) };
      live.subscribe(({ changed, gone }) => {
        for (const { id } of [...changed, ...gone]) followed.details.forget(id);
      });
      cluster.observe(live);
      this.#followed.set(cluster, followed);
    }
    this.#recordObjectives();
    settings.onChange(
      ({ rules, objectives }) => ({ rules, objectives }),
      ({ rules, objectives }) => {
        this.#objectives = objectivesIn(objectives);
        for (const { live } of this.#followed.values()) live.reconfigure(rules, this.objectives);
        this.#recordObjectives();
      },
    );
    settings.onAnswersChange(() => {
      [this.#pastFindings, this.#pastSurvivals] = [new WeakMap(), new WeakMap()];
      for (const [{ log }, followed] of this.#followed) followed.details = new FindingDetails(log);
    });
  }

  get objectives(): readonly Objective[] {
    return this.#objectives;
  }

  /** From when there first are any. */
  #recordObjectives(): void {
    if (this.objectives.length === 0 || this.#recorders.length > 0) return;
    for (const [cluster, { live }] of this.#followed) {
      const history = this.histories.of(cluster);
      if (history) this.#recorders.push(new ObjectiveRecorder(history, live.survival));
    }
  }

  onModuleDestroy(): void {
    for (const { live } of this.#followed.values()) live.stop();
  }

  async beforeApplicationShutdown(): Promise<void> {
    const stop = (recorder: ObjectiveRecorder) =>
      recorder.stop().catch((error: unknown) => {
        this.settings.log.warn(`The last seconds of the objectives' history were not saved: ${messageOf(error)}`);
      });
    await atMost(STOP_WAIT_MS, Promise.all(this.#recorders.map(stop)));
  }

  /** Whether everything has been judged at least once. Until then `list` is partial. */
  isComplete(cluster: ObservedCluster): boolean {
    return this.#of(cluster).live.isComplete;
  }

  /** As last judged, worst first. It is the same array until a finding changes. */
  list(cluster: ObservedCluster): readonly JudgedFinding[] {
    return this.#of(cluster).live.engine.list();
  }

  /** The first call has all that the first judgement found. Returns the function that unsubscribes. */
  subscribe(cluster: ObservedCluster, listener: FindingsListener): () => void {
    return this.#of(cluster).live.subscribe(listener);
  }

  /** Resolves once every change so far has been judged, sweep included. */
  settle(cluster: ObservedCluster): Promise<void> {
    return this.#of(cluster).live.settle();
  }

  /** Resolves once `list` follows the rules and objectives in force. */
  async rejudged(): Promise<void> {
    await Promise.all([...this.#followed.values()].map(({ live }) => live.rejudged()));
  }

  /** Those of the present or of a past instant, worst first. */
  async judged(moment: Moment): Promise<readonly JudgedFinding[]> {
    if (moment.at !== undefined) return (await this.#judgedThen(moment)).findings;
    await this.#of(moment.cluster).live.catchUp();
    return this.list(moment.cluster);
  }

  /** As of the last check. Undefined until there has been one. */
  latestSurvival(cluster: ObservedCluster): Survival | undefined {
    return this.#of(cluster).live.survival.latest;
  }

  async survival(moment: Moment): Promise<Survival> {
    const { cluster, at, view, signal } = moment;
    if (at === undefined) {
      const { live } = this.#of(cluster);
      const watch = live.survival;
      trackProgress(signal, () =>
        watch.latest ? undefined : { doing: 'Waiting for the first check of zones and nodes' },
      );
      return unlessAborted(
        live.rejudgedOrLate().then(() => watch.current()),
        signal,
      );
    }
    const { findings, survival } = await this.#judgedThen(moment);
    if (!survival) {
      const context = { view, scheduler: cluster.scheduler };
      return onceFor(this.#pastSurvivals, moment, () => checkSurvival(context, [], findings));
    }
    const spans = (await this.objectiveSpans(moment, at - RECORDING_LAG_MS, at + RECORDING_LAG_MS)) ?? [];
    const distanceOf = ({ startedAt, through }: ObjectiveSpan) => Math.max(0, startedAt - at, at - through);
    const missed = spans.filter(({ state }) => state === 'missed').sort((a, b) => distanceOf(b) - distanceOf(a));
    return withBreaches(survival, (miss) => recordedBreach(missed, miss));
  }

  /** Undefined for a file, and while the database is down. */
  async objectiveSpans({ cluster }: Read, from: number, to: number): Promise<ObjectiveSpan[] | undefined> {
    const history = this.histories.of(cluster);
    if (history?.clusterId === undefined || history.unavailableReason) return undefined;
    return history.database.objectives.between(history.clusterId, from, to);
  }

  /** Judges, explains and checks the fixes afresh. Undefined where the finding does not hold. */
  async detail(read: Read, id: string): Promise<Finding | undefined> {
    const moment = await this.moments.open(read);
    const context = this.#contextOf(moment, await this.#survivalForDetails(moment));
    return this.#detailsFor(moment).fresh(id, context, read.signal);
  }

  /** Like `detail`, with what became of the subject where the finding does not hold. */
  async check(moment: Moment, id: string): Promise<{ finding: Finding } | { outcome: Outcome }> {
    const context = this.#contextOf(moment, await this.#survivalForDetails(moment));
    const finding = await this.#detailsFor(moment).fresh(id, context, moment.signal);
    return finding ? { finding } : { outcome: await this.outcomes.of(id, moment, context) };
  }

  /** In order, for as long as the time allows. One that has just ceased to hold is left out. */
  async detailAll(moment: Moment, findings: readonly JudgedFinding[]): Promise<Finding[]> {
    const { signal } = moment;
    const details = this.#detailsFor(moment);
    const survival = await this.#survivalForDetails(moment);
    const deadline = performance.now() + DETAIL_BUDGET_MS;
    const detailed: Finding[] = [];
    for (const [i, judged] of findings.entries()) {
      signal.throwIfAborted();
      const isLate = i >= affordableDetails(moment.view) && performance.now() > deadline;
      const finding = isLate
        ? withoutDetails(judged)
        : await details.recent(judged.id, this.#contextOf(moment, survival), signal);
      if (finding) detailed.push(finding);
    }
    return detailed;
  }

  #judgedThen(moment: Moment): Promise<Judged> {
    const { cluster, view, usage } = moment;
    const context = { ...this.#rulesOf(cluster), view, usage };
    return onceFor(this.#pastFindings, moment, () => judgeWithObjectives(context, this.objectives));
  }

  /** Only the findings of objectives need it. */
  async #survivalForDetails(moment: Moment): Promise<Survival | undefined> {
    return this.objectives.length > 0 ? this.survival(moment) : undefined;
  }

  #rulesOf({ scheduler }: ObservedCluster) {
    return { rules: RULES, settings: this.settings.config.rules, scheduler };
  }

  #of(cluster: ObservedCluster) {
    const followed = this.#followed.get(cluster);
    if (!followed) throw new RangeError(`The cluster "${cluster.name}" is not followed`);
    return followed;
  }

  /** They are worded once for all callers. */
  #detailsFor({ cluster, at }: Moment): FindingDetails {
    return at === undefined ? this.#of(cluster).details : new FindingDetails(cluster.log);
  }

  #contextOf({ cluster, at, view, usage, past, scraped }: Moment, survival: Survival | undefined): DetailContext {
    const lastSeen = cluster.state === 'stale' ? cluster.lastContactAt : undefined;
    return {
      ...this.#rulesOf(cluster),
      view: view.fork(),
      usage,
      survival,
      recentPeaks: at === undefined ? this.rollups.recentPeaksOf(cluster) : undefined,
      recentLosses: at === undefined ? this.#of(cluster).live.recentLosses : undefined,
      past,
      scraped,
      at: at ?? lastSeen ?? steadyNow(),
      kubectlTarget: cluster.source.kubectlTarget,
      run: runInSlices,
    };
  }
}
