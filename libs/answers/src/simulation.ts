import { failureMatrix, matrixWithin, needsSchemas, simulate } from '@bayplan/analysis/simulation';
import type { InputOf } from '@bayplan/api/questions';
import type { FailureMatrix } from '@bayplan/api/simulation';
import { formatTime } from '@bayplan/format';
import { loadSchemas } from '@bayplan/manifests';
import { abridgeMatrix, abridgeSimulation } from './abridge';
import type { AnswerContext, AnswerFunctions } from './context';

/** All who ask share one matrix. `around` wraps the work, and so is called only where none is known. */
export async function failureMatrixOf(
  { cached, visible, view: present }: AnswerContext,
  query: InputOf<'failure-matrix'>,
  around = <T>(work: () => Promise<T>) => work(),
): Promise<FailureMatrix> {
  const autoscalers = query.autoscalers !== 'false';
  const { shares, ...whole } = await cached(
    { name: 'failure matrix', parameters: autoscalers, dependsOnlyOnView: true, isSameForAll: true },
    async ({ view, time, scheduler, run }) => ({
      at: formatTime(time),
      ...(await around(() => run(failureMatrix(view, scheduler, { autoscalers })))),
    }),
  );
  const own = visible.isAll ? whole : { ...whole, ...matrixWithin({ ...whole, shares }, visible, present) };
  return query.abridge === 'true' ? abridgeMatrix(own) : own;
}

export const SIMULATION_ANSWERS = {
  async 'POST simulations'({ view, visible, usage, scheduler, kubectlTarget, run }, { body, abridge }) {
    // The YAML parser is loaded on demand, so that other commands start quickly.
    const { readSteps, shareableSteps } = await import('./step-documents');
    const steps = await run(readSteps(body.steps, visible));
    const schemas = needsSchemas(steps) ? await loadSchemas() : undefined;
    const options = { usage, kubectlTarget, visible, autoscalers: body.autoscalers };
    const whole = await run(simulate(view.fork(), steps, scheduler, schemas, options));
    const simulation = abridge === 'true' ? await run(abridgeSimulation(whole)) : whole;
    return { ...simulation, shareableSteps: schemas && (await run(shareableSteps(steps))) };
  },

  async 'POST lint'(
    { view, visible, time, scheduler, settings, kubectlTarget, hasObjectives, survival, run },
    { body },
  ) {
    const { lintFiles } = await import('./lint');
    const known = hasObjectives ? await survival() : undefined;
    return lintFiles(body, {
      view: view.fork(),
      visible,
      at: time,
      scheduler,
      settings,
      kubectlTarget,
      survival: known,
      run,
    });
  },

  'failure-matrix': (context, query) => failureMatrixOf(context, query),
} satisfies AnswerFunctions;
