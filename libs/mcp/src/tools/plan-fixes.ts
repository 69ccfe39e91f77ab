import { z } from 'zod';
import { subjectNameOf } from '@bayplan/analysis/findings';
import { nameSchema } from '@bayplan/api/common';
import { planQuerySchema, type Plan } from '@bayplan/api/plan';
import { MAX_CHOSEN_FINDINGS } from '@bayplan/api/plan-limits';
import { describeGains, groupsOf } from '@bayplan/api/plan-wording';
import { objectKey } from '@bayplan/cluster';
import { counted, listed } from '@bayplan/format';
import { describeFix, line, list } from './text';
import { atInput, defineTool, namespaceInputs } from './tool';

const MAX_STEPS = 8;
const MAX_LINES = 5;

const describeLeft = (plan: Plan, result: 'remains' | 'new'): string[] =>
  groupsOf(plan, result).map(({ findings, why, mend }) =>
    line(
      `${listed(findings.map((finding) => `${finding.rule} of ${subjectNameOf(finding)}`))}.`,
      why ?? findings[0]?.summary,
      mend && `To mend: ${mend.title}.`,
    ),
  );

export const planFixes = defineTool({
  name: 'plan_fixes',
  title: 'The plan',
  description:
    'The fewest steps that clear the most risk, checked together and in order, each with its kubectl command. ' +
    'It runs nothing. A whole large cluster can take minutes, so name a namespace or findings where you can.',
  input: {
    ...namespaceInputs,
    findings: z
      .array(nameSchema)
      .min(1)
      .max(MAX_CHOSEN_FINDINGS)
      .optional()
      .describe('Only the findings with these IDs'),
    severity: planQuerySchema.shape.severity,
    at: atInput,
  },
  async answer(ask, { namespace, namespaceSelector, findings, severity, at }) {
    const plan = await ask('plan', { namespace, namespaceSelector, findings: findings?.join(), severity, at });
    const { steps, summary, money, warnings } = plan;
    const later = steps.length - MAX_STEPS;
    return [
      line(summary, money?.message, steps.length > 1 && 'Run each step once the pods of the last have settled.'),
      later > 0 &&
        `Left out: the last ${counted(later, 'step')}. Ask again once these are done, or run "bayplan plan" for all.`,
      list('In doubt:', warnings, MAX_LINES, 'warning'),
      list('What the plan brings:', describeLeft(plan, 'new'), MAX_LINES, 'group'),
      ...steps.slice(0, MAX_STEPS).map((step, index) =>
        describeFix(`Step ${index + 1}, ${objectKey(step.workload)}: ${step.title}.`, {
          ...step,
          outcome: line(step.outcome, describeGains(plan, step)),
        }),
      ),
      list('What remains:', describeLeft(plan, 'remains'), MAX_LINES, 'group'),
    ];
  },
});
