import type { ObjectiveResult } from '@bayplan/analysis/findings';
import { recordedBreach, stateOf, type ObjectiveSpan } from '@bayplan/analysis/survival';
import { workloadKey } from '@bayplan/cluster';
import { HOUR_MS, sameContent } from '@bayplan/common';
import type { Lease } from '@bayplan/history';
import { steadyNow } from '../clock';
import type { ClusterHealth, ClusterObserver } from '../clusters/cluster-observer';
import type { ClusterHistory } from '../history/cluster-history';
import { RepeatingTask } from '../tasks/repeating-task';
import type { SurvivalWatch } from './survival-watch';

const SAVE_MS = 4000;
const MAX_BREACHES = 50;
/** After a longer absence, what broke an objective before it says little of the present. */
const REMEMBER_MS = 24 * HOUR_MS;

const breachesIn = ({ misses }: ObjectiveResult) =>
  Object.fromEntries(
    misses.flatMap(({ workload, breach }) => (breach ? [[workloadKey(workload), breach]] : [])).slice(0, MAX_BREACHES),
  ) as ObjectiveSpan['breaches'];

/** Writes how each objective stands to the history, while this process is the cluster's collector. */
export class ObjectiveRecorder implements ClusterObserver {
  readonly #open = new Map<string, ObjectiveSpan>();
  readonly #unsaved = new Map<string, ObjectiveSpan>();
  readonly #saving: RepeatingTask;
  /** The lease under which earlier spans have been read. Nothing is recorded before that. */
  #resumed: Lease | undefined;

  constructor(
    private readonly history: ClusterHistory,
    private readonly watch: SurvivalWatch,
  ) {
    const { cluster, database } = history;
    this.#saving = new RepeatingTask(
      "record the objectives' history",
      cluster.log,
      () => this.#save(),
      () => SAVE_MS,
    );
    history.onLease(() => {
      this.#open.clear();
      this.#unsaved.clear();
      this.#saving.runSoon();
    });
    history.onPrune((lease, before) => database.objectives.prune(lease, before));
    cluster.observe(this);
    // A reload may add the first objective long after the lease was won.
    if (history.lease) this.#saving.runSoon();
  }

  contact(time: number): void {
    if (!this.#resumed || this.#resumed !== this.history.lease) return;
    const results = this.watch.latest?.objectives ?? [];
    // One that is taken out and later put back must not seem to have been followed meanwhile.
    for (const name of this.#open.keys())
      if (!results.some(({ objective }) => objective.name === name)) this.#open.delete(name);
    for (const result of results) {
      const [objective, state, breaches] = [result.objective.name, stateOf(result), breachesIn(result)];
      const open = this.#open.get(objective);
      if (open) this.#write({ ...open, through: time });
      if (open?.state === state && sameContent(open.breaches, breaches)) continue;
      this.#write({ objective, startedAt: time, through: time, state, breaches });
    }
  }

  stateChanged(state: ClusterHealth): void {
    if (state === 'stale') this.#open.clear();
    else this.#saving.runSoon();
  }

  async stop(): Promise<void> {
    await this.#saving.stop();
    await this.#save();
  }

  #write(span: ObjectiveSpan): void {
    this.#open.set(span.objective, span);
    this.#unsaved.set(`${span.objective} ${span.startedAt}`, span);
  }

  async #save(): Promise<void> {
    const { lease, database } = this.history;
    if (!lease || !this.watch.latest) return;
    if (this.#resumed !== lease) {
      const spans = await database.objectives.between(lease.clusterId, steadyNow() - REMEMBER_MS, steadyNow());
      this.watch.remember((miss) => recordedBreach(spans, miss));
      this.#resumed = lease;
    }
    const saving = new Map(this.#unsaved);
    if (saving.size > 0) await database.objectives.save(lease, [...saving.values()]);
    for (const [key, span] of saving) if (this.#unsaved.get(key) === span) this.#unsaved.delete(key);
  }
}
