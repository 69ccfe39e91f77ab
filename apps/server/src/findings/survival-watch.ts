import type { JudgedFinding, Miss, Objective, Survival } from '@bayplan/analysis/findings';
import { breachesOf, checkSurvival, withBreaches, withMisses } from '@bayplan/analysis/survival';
import { workloadKey, type ClusterView, type NumberedChange } from '@bayplan/cluster';
import { sameContent } from '@bayplan/common';
import { runInBackground } from '@bayplan/slices';
import type { ObservedCluster } from '../clusters/observed-cluster';
import { PacedTask } from '../tasks/paced-task';

const PACE = { minPauseMs: 1000, maxPauseMs: 10 * 60_000 };
/** Only the objectives' alerts wait for a check. */
const RESTS = { withObjectives: { pauseFactor: 4, restsOwed: 2 }, without: { pauseFactor: 9 } };
/** From this size a check takes seconds, so a miss is told as soon as it is seen, and what broke it comes later. */
const MIN_PODS_TO_TELL_EARLY = 1000;
/** A check that takes no longer is repeated for whoever asks. */
const QUICK_MS = 250;
/** Among more changes than this, the one that broke an objective is not looked for. */
const MAX_CHANGES = 5000;

const NOTHING_CHECKED: Survival = { casualties: new Map(), watched: new Map(), objectives: [] };

const missesIn = (survival: Survival | undefined) => survival?.objectives.flatMap(({ misses }) => misses) ?? [];
/** What broke an objective says nothing of another that has taken its name. */
const keyOf = ({ objective: { name, survive }, workload }: Miss) => `${name} ${survive} ${workloadKey(workload)}`;
const paceFor = (objectives: readonly Objective[]) => ({
  ...PACE,
  ...RESTS[objectives.length > 0 ? 'withObjectives' : 'without'],
});
const contentOf = ({ casualties, watched, objectives }: Survival) => [
  [...casualties],
  [...watched].map(([loss, workloads]) => [loss, [...workloads]]),
  objectives,
];

interface WatchOptions {
  readonly objectives: readonly Objective[];
  /** Resolves with the findings once they have caught up with the view. */
  readonly findings: () => Promise<readonly JudgedFinding[]>;
  /** `concerned` are the misses before and after, whose findings may differ now. */
  readonly onChange: (survival: Survival, concerned: readonly Miss[]) => void;
}

/** Keeps simulating the losses that matter to one cluster, as its live view changes. */
export class SurvivalWatch {
  readonly #task: PacedTask;
  readonly #stop = new AbortController();
  #latest: Survival | undefined;
  /** The view that was last checked, and the changes since. Kept only where there are objectives. */
  #trail: { readonly view: ClusterView; readonly changes: NumberedChange[] } | undefined;
  #catchingUp: Promise<void> | undefined;
  #tookMs = 0;
  #hasWarned = false;

  constructor(
    private readonly cluster: ObservedCluster,
    private options: WatchOptions,
  ) {
    this.#task = new PacedTask(() => this.#check(), paceFor(options.objectives));
    // A check that runs beside the making of the demo's past seems slow, and would earn a long pause.
    if (cluster.source.origin === 'demo') void cluster.arrived.then(() => (this.#catchingUp = this.settle()));
  }

  /** Undefined until the first check is over. */
  get latest(): Survival | undefined {
    return this.#latest;
  }

  /** Up to date in a small cluster, and that of the last check in a large one. */
  async current(): Promise<Survival> {
    await this.#catchingUp;
    if (!this.#latest || this.#tookMs < QUICK_MS) await this.settle();
    return this.#latest ?? NOTHING_CHECKED;
  }

  settle(): Promise<void> {
    return this.#task.flush();
  }

  changed(change: NumberedChange): void {
    if (this.#trail && this.#trail.changes.push(change) > MAX_CHANGES) this.#trail = undefined;
    this.#task.request();
  }

  /** For when something other than an object has changed, such as how long a pod has been starting. */
  request(): void {
    this.#task.request();
  }

  /** The latest check stands until the next is over. */
  setObjectives(objectives: readonly Objective[]): void {
    this.options = { ...this.options, objectives };
    this.#task.pace = paceFor(objectives);
  }

  /** Takes what an earlier process knew of the misses that still hold. */
  remember(find: (miss: Miss) => string | undefined): void {
    if (this.#latest) this.#publish(withBreaches(this.#latest, find));
  }

  stop(): void {
    this.#task.stop();
    this.#stop.abort();
  }

  async #check(): Promise<void> {
    const { cluster } = this;
    try {
      const findings = await this.options.findings();
      const [startedAt, view, trail] = [performance.now(), cluster.view.fork(), this.#trail];
      const { objectives } = this.options;
      const { scheduler } = cluster;
      this.#trail = objectives.length > 0 ? { view, changes: [] } : undefined;
      const known = new Set(missesIn(this.#latest).map(keyOf));
      const tellsEarly = this.#latest && view.count('Pod') >= MIN_PODS_TO_TELL_EARLY;
      const survival = await runInBackground(
        checkSurvival({ view, scheduler }, objectives, findings, tellsEarly ? (found) => this.#add(found) : undefined),
        this.#stop.signal,
      );
      this.#tookMs = performance.now() - startedAt;

      if (tellsEarly) this.#add(survival.objectives);
      const fresh = missesIn(survival).filter((miss) => !known.has(keyOf(miss)));
      const breaches =
        trail && fresh.length > 0
          ? await runInBackground(breachesOf(trail.view, trail.changes, fresh, scheduler), this.#stop.signal)
          : undefined;
      const latest = new Map(missesIn(this.#latest).map((miss) => [keyOf(miss), miss.breach]));
      this.#publish(withBreaches(survival, (miss) => breaches?.get(miss) ?? latest.get(keyOf(miss))));
    } catch (err) {
      if (this.#stop.signal.aborted) return;
      // The same fault would come back with every check.
      cluster.log[this.#hasWarned ? 'debug' : 'error']({ err }, 'The loss of zones and nodes could not be simulated');
      this.#hasWarned = true;
    }
  }

  #add(found: Parameters<typeof withMisses>[1]): void {
    if (this.#latest) this.#publish(withMisses(this.#latest, found));
  }

  #publish(survival: Survival): void {
    const before = this.#latest;
    if (before && sameContent(contentOf(before), contentOf(survival))) return;
    this.#latest = survival;
    this.options.onChange(survival, [...missesIn(before), ...missesIn(survival)]);
  }
}
