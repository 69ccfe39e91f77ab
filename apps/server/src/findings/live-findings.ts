import {
  FindingsEngine,
  RecentLosses,
  type FindingChanges,
  type Objective,
  type RuleContext,
  type RuleSettings,
} from '@bayplan/analysis/findings';
import type { NumberedChange } from '@bayplan/cluster';
import { runInBackground, runInSlices } from '@bayplan/slices';
import type { ClusterObserver } from '../clusters/cluster-observer';
import type { ObservedCluster } from '../clusters/observed-cluster';
import { atMost } from '../tasks/at-most';
import { PacedTask } from '../tasks/paced-task';
import { SurvivalWatch } from './survival-watch';

/** The time is that of the latest change that was seen, so it is back-dated while the demo makes up its past. */
export type FindingsListener = (changes: FindingChanges, time: number) => void;

const TOUCHED_PACE = { minPauseMs: 10, maxPauseMs: 1000, pauseFactor: 9 };
const SWEEP_PACE = { minPauseMs: 200, maxPauseMs: 3000, pauseFactor: 9 };
/** Recent peaks of usage expire unannounced, also where no readings come any more. */
const USAGE_RECHECK_MS = 300_000;
const REJUDGE_WAIT_MS = 5000;

/** Keeps one cluster's findings up with its live view. */
export class LiveFindings implements ClusterObserver {
  readonly engine: FindingsEngine;
  readonly survival: SurvivalWatch;
  readonly recentLosses = new RecentLosses();
  readonly #listeners = new Set<FindingsListener>();
  readonly #touched = new PacedTask(() => this.#publishAfter(runInSlices(this.engine.judgeTouched())), TOUCHED_PACE);
  /** The cluster is not live until the first is over. */
  readonly #sweep = new PacedTask(
    () => this.#publishAfter((this.#isComplete ? runInBackground : runInSlices)(this.engine.sweep())),
    SWEEP_PACE,
  );
  #firstSweep?: Promise<void>;
  #first?: Promise<void>;
  #rejudging?: Promise<void>;
  #rejudgingBriefly?: Promise<void>;
  #isComplete = false;
  #hasWarned = false;
  /** What a loss would do has changed, which is news even where no finding has. */
  #hasSurvivalChanged = false;
  #context: RuleContext;
  #usageJudgedAt = 0;
  #time = 0;

  constructor(
    private readonly cluster: ObservedCluster,
    rules: Omit<RuleContext, 'view' | 'usage'>,
    private objectives: readonly Objective[],
  ) {
    this.survival = new SurvivalWatch(cluster, {
      objectives,
      findings: async () => {
        await this.#firstSweep;
        await this.#touched.flush();
        return this.engine.list();
      },
      onChange: (survival, concerned) => {
        this.#context = { ...this.#context, survival };
        this.#hasSurvivalChanged = true;
        for (const { workload } of concerned) this.engine.touchWorkload(workload);
        this.#touched.request();
      },
    });
    this.#context = { ...rules, view: cluster.view, recentLosses: this.recentLosses };
    this.engine = new FindingsEngine(
      () => this.#context,
      (err, subject) => {
        // The same fault would come back with every sweep.
        cluster.log[this.#hasWarned ? 'debug' : 'error']({ err, subject }, 'A rule failed');
        this.#hasWarned = true;
      },
    );
  }

  /** Whether everything has been judged at least once. */
  get isComplete(): boolean {
    return this.#isComplete;
  }

  subscribe(listener: FindingsListener): () => void {
    this.#listeners.add(listener);
    return () => this.#listeners.delete(listener);
  }

  /** Resolves once the workloads that changes have touched so far are judged. */
  async catchUp(): Promise<void> {
    await this.#first;
    await this.rejudgedOrLate();
    await this.#touched.flush();
  }

  /** Resolves once everything has been judged by the settings that were last given. */
  async rejudged(): Promise<void> {
    await this.#rejudging;
  }

  /** In a large cluster that can take minutes, in which readers are given what has been judged so far. */
  async rejudgedOrLate(): Promise<void> {
    await this.#rejudgingBriefly;
  }

  /** Each finding stands until its subject has been judged again, so one that still holds is never missing. */
  reconfigure(settings: RuleSettings, objectives: readonly Objective[]): void {
    const concernsObjectives = this.objectives.length + objectives.length > 0;
    this.#context = { ...this.#context, settings };
    this.objectives = objectives;
    this.survival.setObjectives(objectives);
    this.engine.touchAll();
    if (!this.#first) return;
    this.#rejudging = this.#rejudge(concernsObjectives);
    this.#rejudgingBriefly = atMost(REJUDGE_WAIT_MS, this.#rejudging);
  }

  async #rejudge(concernsObjectives: boolean): Promise<void> {
    this.#sweep.request();
    await this.#sweep.flush();
    this.survival.request();
    if (concernsObjectives) await this.survival.settle();
    await this.#touched.flush();
  }

  stop(): void {
    this.#touched.stop();
    this.#sweep.stop();
    this.survival.stop();
  }

  synced(time: number): Promise<void> {
    this.#time = this.#usageJudgedAt = time;
    this.#context = { ...this.#context, usage: this.cluster.usage };
    this.#sweep.request();
    this.survival.request();
    this.#firstSweep = this.#sweep.flush();
    return (this.#first = this.#firstSweep.then(async () => {
      await this.#settleObjectives();
      this.#isComplete = true;
      this.#publish();
    }));
  }

  changed(change: NumberedChange): void {
    this.#time = change.time;
    this.recentLosses.note(this.cluster.view, change);
    this.engine.touch(change);
    this.survival.changed(change);
    this.#touched.request();
    this.#sweep.request();
  }

  usage(): void {
    if (this.#context.usage === this.cluster.usage && this.#time - this.#usageJudgedAt < USAGE_RECHECK_MS) return;
    this.#usageJudgedAt = this.#time;
    this.#context = { ...this.#context, usage: this.cluster.usage };
    this.engine.touchUsage();
    this.#sweep.request();
  }

  contact(time: number): void {
    this.#time = time;
    if (this.engine.touchOverdue()) for (const task of [this.#touched, this.survival]) task.request();
    // Nothing announces that a sample has grown too old.
    this.usage();
  }

  async settle(): Promise<void> {
    await this.catchUp();
    await this.#sweep.flush();
    await this.#settleObjectives();
  }

  /** Without their findings, the alerts of objectives that are still missed would resolve, and then fire again. */
  async #settleObjectives(): Promise<void> {
    if (this.objectives.length === 0) return;
    await this.survival.settle();
    await this.#touched.flush();
  }

  async #publishAfter(judging: Promise<void>): Promise<void> {
    await judging;
    if (this.#isComplete) this.#publish();
  }

  #publish(): void {
    const changes = this.engine.takeChanges();
    if (changes.changed.length + changes.gone.length === 0 && !this.#hasSurvivalChanged) return;
    this.#hasSurvivalChanged = false;
    for (const listener of this.#listeners) {
      try {
        listener(changes, this.#time);
      } catch (err) {
        this.cluster.log.error({ err }, 'A feature failed to follow the findings');
      }
    }
  }
}
