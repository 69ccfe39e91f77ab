import { subjectNameOf } from '@bayplan/analysis/findings';
import type { Plan, PlannedFinding, PlanStep } from '@bayplan/api/plan';
import { describeGains, groupsOf, summaryAfter, type LeftGroup } from '@bayplan/api/plan-wording';
import { objectKey } from '@bayplan/cluster';
import { severityLabel } from '../output/labels';
import { heading, renderWarnings, styled, wrapped } from '../output/terminal';
import { renderFix } from './fix';

function renderStep(plan: Plan, step: PlanStep, index: number): string {
  const outcome = `${step.outcome} ${describeGains(plan, step)}`;
  return `${heading(`${index + 1}. ${objectKey(step.workload)}`)}\n${renderFix(`${step.title}.`, { ...step, outcome })}`;
}

const renderFinding = (finding: PlannedFinding): string =>
  `${severityLabel(finding.severity)} ${heading(subjectNameOf(finding))} ${styled('dim', finding.rule)}\n${wrapped(summaryAfter(finding), '  ')}`;

const renderGroup = ({ findings, why, mend }: LeftGroup): string =>
  [
    ...findings.map(renderFinding),
    why && wrapped(`Why${findings.length > 1 ? `, for each of these ${findings.length}` : ''}: ${why}`, '  '),
    mend && renderFix(`To mend: ${mend.title}.`, mend),
  ]
    .filter(Boolean)
    .join('\n');

export function renderPlan(plan: Plan): (string | undefined)[] {
  const section = (title: string, result: 'remains' | 'new') => {
    const groups = groupsOf(plan, result);
    return groups.length > 0 ? [heading(title), ...groups.map(renderGroup)] : [];
  };
  return [
    ...plan.steps.map((step, index) => renderStep(plan, step, index)),
    ...section('What remains', 'remains'),
    ...section('What the plan brings', 'new'),
    styled('bold', wrapped(plan.summary)),
    plan.money && wrapped(plan.money.message),
    renderWarnings(plan.warnings),
    plan.steps.length > 0
      ? wrapped(
          'Run each step once the pods of the last have settled. -o script prints a script that does, and -o patches the patches for a repository.',
        )
      : undefined,
  ];
}
