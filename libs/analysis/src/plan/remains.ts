// Why a finding outlasts the plan, and what would mend it.
import type { Work } from '@bayplan/common';
import { workloadOrPodOf, type JudgedFinding } from '../findings';
import type { UndatedFix } from '../fixes';
import { whySetApart } from '../risks';
import { findFixes } from '../rules';
import { nodesThatWouldMend } from './more-nodes';
import { isAbout, isOfVictim, MAY_BE_PREEMPTED } from './progress';
import type { Search } from './search';
import type { Setting } from './setting';

export interface Reason {
  readonly why: string;
  readonly mend: UndatedFix | undefined;
}

const NO_FIX = 'No change that was tried mends it.';

const NO_FIX_OF_KIND = {
  patches: 'No patch that was tried mends it.',
  deletions: 'No deletion of a pod mends it.',
};

export const isManaged = ({ context }: Setting, { workload }: JudgedFinding): boolean =>
  workload !== null && whySetApart(context.view, workload) === 'managed';

/** For a finding that the search never met, as one about usage or one that passes by itself. */
function* reasonOutsideSearch({ context }: Setting, finding: JudgedFinding): Work<Reason> {
  const [first] = yield* findFixes(finding, { ...context, bestFixOnly: true });
  return {
    why: first?.checked ? 'Its fix was not checked together with these steps.' : 'No step can be checked for it.',
    mend: first?.fix,
  };
}

function* reasonFor(setting: Setting, search: Search, finding: JudgedFinding): Work<Reason> {
  const { tried, losers, obstacles, start, progress } = search;
  if (isManaged(setting, finding))
    return { why: "The cluster's provider manages it, and would write any change back.", mend: undefined };
  if (finding.node === null && !tried.some((workload) => isAbout(finding, workload)))
    return {
      why: 'Workloads that are more at risk came first. Plan again after these steps, or for its namespace alone.',
      mend: undefined,
    };
  if (!start.holding.has(finding.id) && !progress.holding.has(finding.id))
    return yield* reasonOutsideSearch(setting, finding);
  const after = progress.holding.get(finding.id);
  if (!after && isOfVictim(progress.steps, finding)) return { why: MAY_BE_PREEMPTED, mend: undefined };
  if (after && !setting.aim.pursues(after))
    return { why: 'The steps take it below the severity that is planned for.', mend: undefined };
  const [obstacle, { only }] = [obstacles.get(finding.id), setting];
  if (losers.some((workload) => isAbout(finding, workload)))
    return { why: 'It could be mended alone, but not after the steps for other workloads.', mend: obstacle?.mend };
  if (obstacle) return { why: obstacle.why ?? (only ? NO_FIX_OF_KIND[only] : NO_FIX), mend: obstacle.mend };
  return finding.node === null
    ? { why: 'The steps that were found make it smaller, and do not clear it.', mend: undefined }
    : yield* reasonOutsideSearch(setting, finding);
}

/** By the finding's ID. */
export function* reasonsFor(
  setting: Setting,
  search: Search,
  remaining: readonly JudgedFinding[],
): Work<Map<string, Reason>> {
  const reasons = new Map<string, Reason>();
  for (const finding of remaining) reasons.set(finding.id, yield* reasonFor(setting, search, finding));
  // The fixes of a Pending pod have tried more nodes already.
  const stuck = remaining.filter(
    (finding) =>
      search.obstacles.has(finding.id) &&
      !finding.traits.includes('pending') &&
      finding.traits.some((trait) => trait === 'crowding' || trait === 'exposure' || trait === 'rollout') &&
      workloadOrPodOf(finding).kind !== 'Pod',
  );
  for (const [id, mend] of yield* nodesThatWouldMend(setting, search.progress, stuck))
    reasons.set(id, { why: reasons.get(id)?.why ?? NO_FIX, mend });
  return reasons;
}
