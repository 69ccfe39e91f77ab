import { causesOf, type Explained } from '@bayplan/analysis/causes';
import { withDetails, type DetailContext } from '@bayplan/analysis/details';
import { findingById, type Finding, type JudgedFinding } from '@bayplan/analysis/findings';
import { placementOf } from '@bayplan/analysis/spread';
import { desiredReplicas, sameContent, type ClusterView } from '@bayplan/cluster';
import type { Logger } from 'pino';

/** How long a check is repeated once anything at all has changed, and where nothing has. */
const FIX_LIFE_MS = { changed: 2000, unchanged: 60_000 };
const CAUSE_LIFE_MS = 60_000;
const MOST_ENTRIES = 2000;

interface Check {
  readonly revision: number;
  readonly finding: Promise<Finding>;
  /** Infinity while it runs, so that those who ask meanwhile wait for it. */
  finishedAt: number;
}

interface Replay {
  readonly premises: unknown;
  readonly time: number;
  readonly explained: Explained;
}

function remember<V>(cache: Map<string, V>, id: string, value: V): void {
  cache.delete(id);
  cache.set(id, value);
  const [oldest = id] = cache.keys();
  if (cache.size > MOST_ENTRIES) cache.delete(oldest);
}

/** How pods came to be crowded is past, so it stays true while these are the same. Other causes speak of the present. */
function premisesOf(view: ClusterView, judged: JudgedFinding): unknown {
  if (!judged.workload || !judged.evidence.crowding) return undefined;
  const { eligible, replicas } = placementOf(view, judged.workload);
  return [judged, desiredReplicas(view, judged.workload), replicas.map(({ uid }) => uid), eligible];
}

/** Works out causes and fixes, and spares doing so again for a while. It serves one view and its forks. */
export class FindingDetails {
  readonly #checks = new Map<string, Check>();
  readonly #replays = new Map<string, Replay>();

  constructor(private readonly log: Logger) {}

  /** From the last check, unless that is out of date. Undefined where the finding does not hold. */
  recent(id: string, context: DetailContext): Promise<Finding | undefined> {
    const known = this.#checks.get(id);
    const life = known?.revision === context.view.revision ? FIX_LIFE_MS.unchanged : FIX_LIFE_MS.changed;
    return known && performance.now() - known.finishedAt < life ? known.finding : this.fresh(id, context);
  }

  async fresh(id: string, context: DetailContext): Promise<Finding | undefined> {
    const judged = findingById(id, context);
    this.#checks.delete(id);
    if (!judged) return undefined;
    const finding = this.#explain(judged, context).then((explained) => withDetails(judged, context, explained));
    const check = { revision: context.view.revision, finding, finishedAt: Infinity };
    remember(this.#checks, id, check);
    try {
      await finding;
      check.finishedAt = performance.now();
      return finding;
    } catch (error) {
      this.forget(id);
      throw error;
    }
  }

  forget(id: string): void {
    this.#checks.delete(id);
    this.#replays.delete(id);
  }

  async #explain(judged: JudgedFinding, context: DetailContext): Promise<Explained> {
    const premises = premisesOf(context.view, judged);
    const known = this.#replays.get(judged.id);
    if (known && performance.now() - known.time < CAUSE_LIFE_MS && sameContent(known.premises, premises))
      return known.explained;
    try {
      // What the objects alone show is cheap to have again, and the history may be back by then.
      let isReplayed = true;
      const explained = await causesOf(judged, { ...context, onUnrecorded: () => (isReplayed = false) });
      if (premises && isReplayed && explained.causes.every(({ code }) => code !== 'unknown')) {
        remember(this.#replays, judged.id, { premises, time: performance.now(), explained });
      }
      return explained;
    } catch (err) {
      if (!context.past) throw err;
      this.log.warn({ err, finding: judged.id }, 'The history cannot be read, so causes come from the objects alone');
      return causesOf(judged, { ...context, past: undefined });
    }
  }
}
