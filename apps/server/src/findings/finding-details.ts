import { causesOf, type Explained } from '@bayplan/analysis/causes';
import { withDetails, type DetailContext } from '@bayplan/analysis/details';
import { findingById, type Finding, type JudgedFinding } from '@bayplan/analysis/findings';
import { sameContent, type NodeRecord } from '@bayplan/cluster';
import type { Logger } from 'pino';

/** How long a fix is offered after anything at all has changed, and where nothing has. */
const FIX_LIFE_MS = { changed: 1000, unchanged: 60_000 };
const CAUSE_LIFE_MS = 60_000;
const MOST_ENTRIES = 2000;

interface Checked {
  readonly revision: number;
  readonly time: number;
  readonly finding: Promise<Finding | undefined>;
}

interface Replayed {
  readonly judged: JudgedFinding;
  readonly nodes: WeakRef<readonly NodeRecord[]>;
  readonly time: number;
  readonly explained: Explained;
}

function remember<V>(cache: Map<string, V>, id: string, value: V): void {
  cache.delete(id);
  cache.set(id, value);
  const [oldest = id] = cache.keys();
  if (cache.size > MOST_ENTRIES) cache.delete(oldest);
}

/** Works out causes and fixes, and spares doing so again while they are sure to be the same. One for each view. */
export class FindingDetails {
  readonly #checked = new Map<string, Checked>();
  readonly #replayed = new Map<string, Replayed>();

  constructor(private readonly log: Logger) {}

  /** From the last check, unless that is out of date. Undefined where the finding does not hold. */
  recent(id: string, context: DetailContext): Promise<Finding | undefined> {
    const known = this.#checked.get(id);
    const life = known?.revision === context.view.revision ? FIX_LIFE_MS.unchanged : FIX_LIFE_MS.changed;
    return known && Date.now() - known.time < life ? known.finding : this.fresh(id, context);
  }

  fresh(id: string, context: DetailContext): Promise<Finding | undefined> {
    const judged = findingById(id, context);
    if (!judged) {
      this.forget(id);
      return Promise.resolve(undefined);
    }
    const finding = this.#detail(judged, context);
    remember(this.#checked, id, { revision: context.view.revision, time: Date.now(), finding });
    finding.catch(() => this.forget(id));
    return finding;
  }

  forget(id: string): void {
    this.#checked.delete(id);
    this.#replayed.delete(id);
  }

  async #detail(judged: JudgedFinding, context: DetailContext): Promise<Finding> {
    return withDetails(judged, context, await this.#explain(judged, context));
  }

  async #explain(judged: JudgedFinding, context: DetailContext): Promise<Explained> {
    const nodes = context.view.nodes();
    const known = this.#replayed.get(judged.id);
    if (
      known?.nodes.deref() === nodes &&
      Date.now() - known.time < CAUSE_LIFE_MS &&
      sameContent(known.judged, judged)
    ) {
      return known.explained;
    }
    try {
      const explained = await causesOf(judged, context);
      // How pods came to be crowded is past, so it stays true while they and the nodes are the same.
      if (judged.evidence.crowding && explained.causes.every(({ certain }) => certain)) {
        remember(this.#replayed, judged.id, { judged, nodes: new WeakRef(nodes), time: Date.now(), explained });
      }
      return explained;
    } catch (err) {
      if (!context.past) throw err;
      this.log.warn({ err, finding: judged.id }, 'The history cannot be read, so causes come from the objects alone');
      return causesOf(judged, { ...context, past: undefined });
    }
  }
}
