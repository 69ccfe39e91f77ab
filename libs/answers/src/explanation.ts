import { explainPod } from '@bayplan/analysis/explain';
import { UnknownNameError } from '@bayplan/analysis/inventory';
import { RULES } from '@bayplan/analysis/rules';
import { packNodes } from '@bayplan/api/explanation-packing';
import { objectKey } from '@bayplan/cluster';
import type { AnswerFunctions } from './context';

export const EXPLANATION_ANSWERS = {
  'pods/{namespace}/{name}/explanation': async (
    { view, past, scraped, scheduler, kubectlTarget, settings, run },
    { namespace, name, uid, abridge },
  ) => {
    // Without a history it cannot be a deleted pod, so it is most likely mistyped.
    if (!past && !view.get('Pod', namespace, name))
      throw new UnknownNameError('pod', objectKey({ namespace, name }), view.list('Pod').map(objectKey));
    const whole = await run(
      await explainPod({ view: view.fork(), past, scraped }, { namespace, name, uid }, scheduler, {
        kubectlTarget,
        rules: RULES,
        settings,
      }),
    );
    return abridge === 'true' ? run(packNodes(whole)) : whole;
  },
} satisfies AnswerFunctions;
