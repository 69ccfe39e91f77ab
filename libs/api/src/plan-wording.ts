import { groupBy, sameContent } from '@bayplan/common';
import { listed } from '@bayplan/format';
import type { Plan, PlannedFinding, PlanStep } from './plan';

/** A finding is cleared by the last step that names it. Any earlier one only makes it smaller. */
export const isClearedBy = ({ steps, clears }: Plan, step: PlanStep, id: string): boolean =>
  clears.includes(id) && steps.findLast(({ findings }) => findings.includes(id)) === step;

/** Its rule, and also its workload where that is not the step's own. */
export function nameInStep({ findings }: Plan, { workload: own }: PlanStep, id: string): string {
  const { workload } = findings.find((finding) => finding.id === id) ?? {};
  const rule = id.slice(0, id.indexOf(':'));
  return workload && !sameContent(workload, own) ? `${rule} of ${workload.namespace}/${workload.name}` : rule;
}

/** "It clears node-colocation, and eases zone-colocation." */
export function describeGains(plan: Plan, step: PlanStep): string {
  const rules = (isCleared: boolean) =>
    listed(
      [
        ...new Set(
          step.findings
            .filter((id) => isClearedBy(plan, step, id) === isCleared)
            .map((id) => nameInStep(plan, step, id)),
        ),
      ],
      Infinity,
    );
  const parts = [rules(true) && `clears ${rules(true)}`, rules(false) && `eases ${rules(false)}`].filter(Boolean);
  return parts.length > 0 ? `It ${parts.join(', and ')}.` : '';
}

export const summaryAfter = ({ summary, severity, severityAfter }: PlannedFinding): string =>
  severityAfter && severityAfter !== severity ? `${summary} After the plan its severity is ${severityAfter}.` : summary;

export interface LeftGroup extends Pick<PlannedFinding, 'why' | 'mend'> {
  readonly findings: readonly PlannedFinding[];
}

/** Findings that stay for one reason, and that one thing would mend, are told together. */
export function groupsOf({ findings }: Plan, result: 'remains' | 'new'): LeftGroup[] {
  const groups = groupBy(findings, (finding) =>
    finding.result === result ? JSON.stringify([finding.why, finding.mend]) : undefined,
  );
  return [...groups.values()].map((own) => ({ why: own[0]?.why ?? null, mend: own[0]?.mend ?? null, findings: own }));
}
