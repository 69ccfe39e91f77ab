import { failureMatrix, needsSchemas, simulate } from '@bayplan/analysis/simulation';
import { formatTime } from '@bayplan/format';
import { loadSchemas } from '@bayplan/manifests';
import type { AnswerFunctions } from './context';

export const SIMULATION_ANSWERS = {
  async 'POST simulations'({ view, usage, scheduler, kubectlTarget, run }, { body }) {
    // The YAML parser is loaded on demand, so that other commands start quickly.
    const { readSteps, shareableSteps } = await import('./step-documents');
    const steps = await run(readSteps(body.steps));
    const schemas = needsSchemas(steps) ? await loadSchemas() : undefined;
    const options = { usage, kubectlTarget, autoscalers: body.autoscalers };
    const simulation = await run(simulate(view.fork(), steps, scheduler, schemas, options));
    return { ...simulation, shareableSteps: schemas && (await run(shareableSteps(steps))) };
  },

  async 'POST lint'({ view, time, scheduler, settings, kubectlTarget, hasObjectives, survival, run }, { body }) {
    const { lintFiles } = await import('./lint');
    const known = hasObjectives ? await survival() : undefined;
    return lintFiles(body, { view: view.fork(), at: time, scheduler, settings, kubectlTarget, survival: known, run });
  },

  'failure-matrix': async ({ view, time, scheduler, run }, { autoscalers }) => ({
    at: formatTime(time),
    ...(await run(
      failureMatrix(view.fork(), scheduler, {
        autoscalers: autoscalers !== 'false',
      }),
    )),
  }),
} satisfies AnswerFunctions;
