import { formatTime } from '@bayplan/cluster';
import { causesOf, type CauseContext, type Explained } from '../causes';
import type { Finding, JudgedFinding } from '../findings';
import { fixesFor } from '../fixes';

export interface DetailContext extends CauseContext {
  /** The instant of the view. */
  readonly at: number;
  /** The context for kubectl commands to name. */
  readonly kubeContext?: string;
}

/** Adds causes and checked fixes to a finding that holds in the context's view. */
export async function withDetails(finding: JudgedFinding, context: DetailContext, known?: Explained): Promise<Finding> {
  const { causes, message } = known ?? (await causesOf(finding, context));
  const fixes = await context.run(fixesFor(finding, { ...context, checkedAt: formatTime(context.at) }));
  return { ...finding, message, causes, fixes, detailed: true };
}
