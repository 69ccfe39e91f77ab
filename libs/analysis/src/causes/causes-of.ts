import { groupBy } from '@bayplan/common';
import { workloadOrPodOf, type Cause, type JudgedFinding } from '../findings';
import { WorkloadFacts } from '../spread';
import { nodeTableOf } from './node-table';
import { isReconstructed, type CauseContext, type Reason } from './reason';
import { describeReasons } from './wording';

export interface Explained {
  readonly causes: readonly Cause[];
  /** The finding's summary, and then how it came about. */
  readonly message: string;
}

/** How a rule's findings come about. The finding must hold in the context's view. */
export type CauseFinder = (finding: JudgedFinding, context: CauseContext) => Promise<Explained>;

type ReasonFinder = (
  finding: JudgedFinding,
  facts: WorkloadFacts,
  context: CauseContext,
) => Promise<Reason[]> | Reason[];

const causesFrom = (reasons: readonly Reason[]): Cause[] =>
  [...groupBy(reasons, ({ code }) => code)].map(([code, group]) => ({
    code,
    certain: group.some(({ certain }) => certain),
    ...(group.some(isReconstructed) && { reconstructed: true }),
    message: describeReasons(group),
    ...nodeTableOf(group),
  }));

const factsOf = (finding: JudgedFinding, { view }: CauseContext) => new WorkloadFacts(view, workloadOrPodOf(finding));

/** For a rule whose summary says all there is to say. */
export const noCauses: CauseFinder = ({ summary }) => Promise.resolve({ causes: [], message: summary });

/** For a rule whose summary already tells its causes, which programs still get by their codes. */
export const toldInSummary =
  (find: ReasonFinder): CauseFinder =>
  async (finding, context) => ({
    causes: causesFrom(await find(finding, factsOf(finding, context), context)),
    message: finding.summary,
  });

/** Where none is found, the message says so. */
export const toldAfterSummary =
  (find: ReasonFinder): CauseFinder =>
  async (finding, context) => {
    const all = await find(finding, factsOf(finding, context), context);
    const found = all.filter(({ type }) => type !== 'note');
    const unknown: Reason = {
      type: 'unknown',
      code: 'unknown',
      certain: false,
      hasHistory: context.past !== undefined,
      hasSeries: context.scraped !== undefined && all.length === 0,
    };
    const told = found.length > 0 ? found : [unknown];
    // A note ends the last cause, and so is shown wherever causes are.
    const code = [...new Set(told.map((reason) => reason.code))].at(-1) ?? unknown.code;
    const reasons = [...told, ...all.flatMap((reason) => (reason.type === 'note' ? { ...reason, code } : []))];
    return { causes: causesFrom(reasons), message: `${finding.summary} ${describeReasons(reasons)}` };
  };
