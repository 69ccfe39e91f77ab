import { Injectable } from '@nestjs/common';
import { failureMatrixOf, VIEW_ANSWERS } from '@bayplan/answers';
import { AnswerContexts } from '../contexts/answer-contexts';
import type { Handlers } from '../http/handlers';
import { SimulationSlots } from './simulation-slots';

/** Gives each simulation a slot. The slot covers the replay of a past instant too, which is as costly. */
@Injectable()
export class SimulationsAnswers {
  constructor(
    private readonly contexts: AnswerContexts,
    private readonly slots: SimulationSlots,
  ) {}

  readonly handlers = {
    'POST simulations': (read, input) =>
      this.slots.run(async () => VIEW_ANSWERS['POST simulations'](await this.contexts.open(read), input)),

    'POST lint': (read, input) =>
      this.slots.run(async () => VIEW_ANSWERS['POST lint'](await this.contexts.open(read), input)),

    'failure-matrix': async (read, input) => {
      if (read.at !== undefined)
        return this.slots.run(async () => failureMatrixOf(await this.contexts.open(read), input));
      // All who ask about the present share one matrix, and so one slot.
      return failureMatrixOf(await this.contexts.open(read), input, (work) => this.slots.run(work));
    },

    plan: async (read, input) => {
      if (read.at !== undefined)
        return this.slots.run(async () => VIEW_ANSWERS.plan(await this.contexts.open(read), input));
      const { cached } = await this.contexts.open(read);
      return cached({ name: 'plan', parameters: input }, (context) =>
        this.slots.run(async () => VIEW_ANSWERS.plan(context, input)),
      );
    },
  } satisfies Partial<Handlers>;
}
