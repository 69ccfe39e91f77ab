import type { ClusterView } from '@bayplan/cluster';
import type { Work } from '@bayplan/common';
import { formatTime, type KubectlTarget } from '@bayplan/format';
import { type CauseContext, type Explained } from '../causes';
import { ruleNamed, type Finding, type Fix, type JudgedFinding } from '../findings';
import { withMoney, type FoundFix } from '../fixes';
import type { FixContext } from '../trials';
import { RULES } from './all-rules';
import type { Rule } from './rule';

export interface DetailContext extends CauseContext {
  /** The instant of the view. */
  readonly at: number;
  readonly kubectlTarget?: KubectlTarget;
  readonly bestFixOnly?: boolean;
}

/** Findings times nodes, since checking a fix takes time in proportion to the cluster. */
const DETAIL_BUDGET = 50_000;
const MIN_DETAILED = 10;

/** How many findings can be detailed while someone waits. A count, unlike a deadline, keeps answers repeatable. */
export const affordableDetails = (view: ClusterView): number =>
  Math.max(MIN_DETAILED, Math.floor(DETAIL_BUDGET / Math.max(1, view.count('Node'))));

function ruleOf({ rule }: JudgedFinding): Rule {
  const found = ruleNamed(RULES, rule);
  if (!found) throw new RangeError(`There is no rule ${rule}`);
  return found;
}

/** The finding must hold in the context's view. */
export const causesOf = (finding: JudgedFinding, context: CauseContext): Promise<Explained> =>
  ruleOf(finding).causes(finding, context);

/** Best first. The view must not change until the work is done. */
export const findFixes = (finding: JudgedFinding, context: FixContext): Work<FoundFix[]> =>
  ruleOf(finding).fixes(finding, context);

export function* fixesFor(finding: JudgedFinding, context: FixContext & { readonly at: number }): Work<Fix[]> {
  const fixes: Fix[] = [];
  for (const found of yield* findFixes(finding, context))
    fixes.push({ ...(yield* withMoney(found)), checkedAt: formatTime(context.at) });
  return fixes;
}

/** Adds causes and checked fixes to a finding that holds in the context's view. */
export async function withDetails(finding: JudgedFinding, context: DetailContext, known?: Explained): Promise<Finding> {
  const { causes, message } = known ?? (await causesOf(finding, context));
  return { ...finding, message, causes, fixes: await context.run(fixesFor(finding, context)), detailed: true };
}
