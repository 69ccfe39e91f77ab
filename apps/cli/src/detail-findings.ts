import { affordableDetails, withDetails, type DetailContext } from '@bayplan/analysis/rules';
import { withoutDetails, type Finding, type JudgedFinding } from '@bayplan/analysis/findings';
import { counted } from '@bayplan/format';
import { finish } from '@bayplan/common';
import { withProgress } from './output/progress';
import { printWarning } from './output/terminal';

/** Takes them worst first, and adds causes and fixes to as many as can be done quickly. */
export async function detailFindings(
  findings: readonly JudgedFinding[],
  context: Omit<DetailContext, 'run'>,
  run: DetailContext['run'] = async (work) => finish(work),
): Promise<Finding[]> {
  const max = affordableDetails(context.view);
  if (findings.length > max) {
    printWarning(
      `Causes and fixes were worked out for the worst ${max} of ${counted(findings.length, 'finding')}. Narrow the check with -n for others.`,
    );
  }
  const detailed: Finding[] = [];
  const worst = findings.slice(0, max);
  await withProgress('Checking fixes', async (show) => {
    for (const finding of worst) {
      show(`${detailed.length} of ${worst.length}`);
      detailed.push(await withDetails(finding, { ...context, run }));
    }
  });
  return detailed.concat(findings.slice(worst.length).map((finding) => withoutDetails(finding)));
}
