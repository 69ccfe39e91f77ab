import { affordableDetails, withDetails, type DetailContext } from '@bayplan/analysis/details';
import { withoutDetails, type Finding, type JudgedFinding } from '@bayplan/analysis/findings';
import { counted, finish } from '@bayplan/cluster';
import { printWarning } from './output/terminal';

/** Takes them worst first, and adds causes and fixes to as many as can be done quickly, up to `shown`. */
export async function detailFindings(
  findings: readonly JudgedFinding[],
  context: Omit<DetailContext, 'run'>,
  shown = findings.length,
): Promise<Finding[]> {
  const most = affordableDetails(context.view);
  if (shown > most) {
    printWarning(
      `Causes and fixes were worked out for the worst ${most} of ${counted(findings.length, 'finding')}. Narrow the check with -n for others.`,
    );
  }
  const atOnce: DetailContext = { ...context, run: async (work) => finish(work) };
  const detailed: Finding[] = [];
  for (const [i, finding] of findings.entries()) {
    detailed.push(i < Math.min(most, shown) ? await withDetails(finding, atOnce) : withoutDetails(finding));
  }
  return detailed;
}
