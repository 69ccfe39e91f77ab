import { requireNamespaces } from '@bayplan/analysis/inventory';
import { planFor } from '@bayplan/analysis/plan';
import { RULES } from '@bayplan/analysis/rules';
import type { AnswerFunctions } from './context';

export const PLAN_ANSWERS = {
  async plan(context, query) {
    const { objective, findings: ids, severity, only } = query;
    const chosen = requireNamespaces(context, query);
    const { visible, usage, scheduler, settings, kubectlTarget, time: at, run } = context;
    const survival = await context.survival();
    const findings = await context.findings();
    const planning = {
      view: context.view.fork(),
      usage,
      scheduler,
      settings,
      kubectlTarget,
      at,
      survival,
      rules: RULES,
    };
    return run(planFor(planning, findings, { chosen, visible, objective, findings: ids, severity, only }));
  },
} satisfies AnswerFunctions;
