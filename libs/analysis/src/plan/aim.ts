import { workloadKey, type ClusterView } from '@bayplan/cluster';
import { EVERY_NAMESPACE, NotFoundError, UserError, type NamespaceSet } from '@bayplan/common';
import { unknownName } from '@bayplan/format';
import { isAtLeast, type JudgedFinding, type Severity, type Survival } from '../findings';
import { concernsAny, type ChosenNamespaces } from '../inventory';
import { importanceOf, weightOf, type Ranking } from '../risks';
import { objectivesAmong } from '../survival';

/** What a person wants a plan for. Each part narrows it. */
export interface PlanRequest {
  readonly chosen?: ChosenNamespaces | undefined;
  /** What the caller may see, and so what an error may name. */
  readonly visible?: NamespaceSet | undefined;
  readonly objective?: string | undefined;
  /** IDs. They get steps whatever their severity. */
  readonly findings?: readonly string[] | undefined;
  /** The least severity that gets steps. The default is `warning`. */
  readonly severity?: Severity | undefined;
  readonly only?: 'patches' | 'deletions' | undefined;
}

/** So far apart that no ordinary number of lesser findings outweighs a greater one. */
const RISK: Readonly<Record<Severity, number>> = { critical: 100, warning: 10, info: 1 };

/** The first screen shows a note as a warning where one failure would stop its workload for good. */
const graveNotesIn = ({ items }: Ranking): Set<string> =>
  new Set(
    items
      .flatMap((item) => ('concerns' in item ? item.concerns : []))
      .flatMap(({ outlook, findings: [worst] }) =>
        outlook === 'stays-down' && worst?.severity === 'info' ? worst.id : [],
      ),
  );

const isWithin = (view: ClusterView, { chosen, objective }: PlanRequest, finding: JudgedFinding) =>
  (!chosen || concernsAny(view, finding, chosen)) &&
  (objective === undefined || (finding.traits.includes('objective') && finding.id.endsWith(`:${objective}`)));

/** A name that is mistyped must not pass for a cluster with nothing to mend. */
export function requireKnownNames(
  request: PlanRequest,
  view: ClusterView,
  survival: Survival,
  findings: readonly JudgedFinding[],
): void {
  const { objective, findings: ids = [], visible = EVERY_NAMESPACE } = request;
  const objectives = objectivesAmong(survival.objectives, visible).map((result) => result.objective.name);
  if (objective !== undefined && !objectives.includes(objective))
    throw new NotFoundError(unknownName('objective', objective, objectives));
  const holding = new Set(findings.filter((finding) => concernsAny(view, finding, visible)).map(({ id }) => id));
  const absent = ids.find((id) => !holding.has(id));
  if (absent !== undefined) throw new NotFoundError(unknownName('finding', absent, holding));
  const outside = findings.find((finding) => ids.includes(finding.id) && !isWithin(view, request, finding));
  if (outside)
    throw new UserError(`The finding ${outside.id} is outside the namespace or the objective that was named.`);
}

/** Which findings a plan is about, and how much each weighs. */
export class Aim {
  readonly #graveNotes: ReadonlySet<string>;
  readonly #weights = new Map<string, number>();

  constructor(
    readonly request: PlanRequest,
    private readonly view: ClusterView,
    private readonly survival: Survival,
    ranking: Ranking,
  ) {
    this.#graveNotes = graveNotesIn(ranking);
  }

  /** The plan accounts for these: each is cleared, or remains. */
  covers(finding: JudgedFinding): boolean {
    const { findings } = this.request;
    return isWithin(this.view, this.request, finding) && (!findings?.length || findings.includes(finding.id));
  }

  /** The plan looks for steps for these. */
  pursues(finding: JudgedFinding): boolean {
    const { findings, severity = findings?.length ? 'info' : 'warning' } = this.request;
    return this.covers(finding) && isAtLeast(this.#severityOf(finding), severity);
  }

  riskOf(finding: JudgedFinding): number {
    const { workload } = finding;
    if (!workload) return RISK[finding.severity];
    const key = workloadKey(workload);
    const weight = this.#weights.get(key) ?? weightOf(importanceOf(this.view, workload, this.survival));
    this.#weights.set(key, weight);
    return RISK[this.#severityOf(finding)] * weight;
  }

  #severityOf({ id, severity }: JudgedFinding): Severity {
    return severity === 'info' && this.#graveNotes.has(id) ? 'warning' : severity;
  }
}
