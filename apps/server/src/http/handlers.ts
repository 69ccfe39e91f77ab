import type { FastifyReply } from 'fastify';
import type { Caller } from '@bayplan/api/access';
import type { AnswerTo, ClusterQuestion, InputOf, QuestionName } from '@bayplan/api/questions';
import type { Read } from '../clusters/read';

/** What a question that is about no one cluster gets in place of a `Read`. */
export interface Call {
  /** Undefined only where the question is open to anyone. */
  readonly caller: Caller | undefined;
  readonly signal: AbortSignal;
  readonly reply: FastifyReply;
}

export type Handler<Name extends QuestionName> = (
  read: Name extends ClusterQuestion ? Read : Call,
  input: InputOf<Name>,
) => AnswerTo<Name> | Promise<AnswerTo<Name>>;

export type Handlers = { readonly [Name in QuestionName]: Handler<Name> };
