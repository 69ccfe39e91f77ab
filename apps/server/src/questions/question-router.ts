import { HttpException, Injectable } from '@nestjs/common';
import type { FastifyInstance, FastifyReply, FastifyRequest } from 'fastify';
import { UnknownNameError } from '@bayplan/analysis/inventory';
import { parseInput } from '@bayplan/answers';
import { PROGRESS_TYPE } from '@bayplan/api/progress';
import { QUESTION_NAMES, questionNamed, type QuestionName, type ResponseTo } from '@bayplan/api/questions';
import { routeOf, splitParameters } from '@bayplan/api/routes';
import { runInSlices } from '@bayplan/slices';
import { seesAllOf } from '../access/grants';
import { reachOf } from '../access/reach';
import { RequestGuard } from '../access/request-guard';
import { Clusters } from '../clusters/clusters';
import type { Read } from '../clusters/read';
import { HistoryAnswers } from '../history/history.answers';
import type { Call } from '../http/handlers';
import { hasLongList, jsonInSteps } from '../http/json-in-steps';
import { DetailedNotFoundError, ProblemError, problemFor } from '../http/problems';
import { withProgressLines } from '../http/progress-stream';
import { admit, refuseUnscoped } from '../scope/admit';
import { LastStep } from '../scope/last-step';
import { Settings } from '../settings';
import { AllHandlers } from './all-handlers';

type Request = FastifyRequest<{ Params: { cluster?: string }; Querystring: { at?: string } }>;

/** Aborts when the client stops waiting for the answer. */
function clientSignal({ raw }: FastifyReply): AbortSignal {
  if (raw.destroyed) return AbortSignal.abort();
  const gone = new AbortController();
  raw.once('close', () => {
    if (!raw.writableEnded) gone.abort();
  });
  return gone.signal;
}

/** Makes a route of each question in the table. Every request to the API passes through here. */
@Injectable()
export class QuestionRouter {
  constructor(
    private readonly handlers: AllHandlers,
    private readonly guard: RequestGuard,
    private readonly clusters: Clusters,
    private readonly history: HistoryAnswers,
    private readonly settings: Settings,
    private readonly lastStep: LastStep,
  ) {}

  addRoutes(fastify: FastifyInstance): void {
    for (const name of QUESTION_NAMES) {
      const { method, path } = routeOf(name);
      fastify.route({
        method,
        url: path.replaceAll(/\{(\w+)\}/g, ':$1'),
        config: { question: name, openTo: questionNamed(name).role },
        handler: (request, reply) => this.#answer(name, request as Request, reply),
      });
    }
  }

  /** A question within another request, as MCP's are. The guard and the answer are those of its own route. */
  async askFor<Name extends QuestionName>(
    reply: FastifyReply,
    name: Name,
    { parameters, body, signal }: { parameters: object; body: unknown; signal: AbortSignal },
  ): Promise<ResponseTo<Name>> {
    const { raw } = reply.request;
    const rejection = await this.guard.rejectionOf(raw, questionNamed(name).role);
    if (rejection) throw new HttpException(rejection.detail, rejection.status);
    const { path: params, query } = splitParameters(name, parameters);
    const request = { params, query, body, headers: {}, raw } as Request;
    return (await this.#answer(name, request, reply, { signal, isSent: false })) as ResponseTo<Name>;
  }

  async #answer(
    name: QuestionName,
    { params, query, body, headers, raw }: Request,
    reply: FastifyReply,
    { signal, isSent } = { signal: clientSignal(reply), isSent: true },
  ): Promise<object> {
    const handler = this.handlers.byName[name] as (read: Read | Call, input: object) => object | Promise<object>;
    const { cluster = '', ...subject } = params;
    const [question, { isOfCluster }] = [questionNamed(name), routeOf(name)];
    const input = parseInput(name, { path: isOfCluster ? subject : params, query, body });
    const caller = this.guard.callerOf(raw);
    signal.throwIfAborted();
    void reply.status(question.status ?? 200);
    if (!isOfCluster) {
      if (!question.scope && !(caller && seesAllOf(caller, this.clusters.all))) refuseUnscoped();
      return handler({ caller, signal, reply }, input);
    }

    const at = query.at === undefined ? undefined : Date.parse(query.at);
    const read: Read = { ...reachOf(caller, this.clusters, cluster), at, signal };
    const isLimited = !read.visible.isAll;
    if (isLimited) admit(question, input, read.visible);
    const whole = this.#answerWithGap(read, async () => handler(read, input));
    const own = isLimited ? this.#anonymous(read, whole, JSON.stringify([params, query, body]), reply) : whole;
    if (!isSent) return own;
    const answer = own.then((value) => (hasLongList(value) ? runInSlices(jsonInSteps(value), signal) : value));
    const sent = await (!headers.accept?.includes(PROGRESS_TYPE)
      ? answer
      : withProgressLines(
          answer,
          { reply, signal },
          (error) => problemFor(error, reply, this.settings.log),
          (line) => (isLimited ? this.lastStep.anonymousNow(read, line) : line),
        ));
    if (Buffer.isBuffer(sent)) void reply.type('application/json; charset=utf-8');
    return sent;
  }

  async #anonymous(read: Read, whole: Promise<object>, asked: string, reply: FastifyReply): Promise<object> {
    const answer = await whole.catch(async (error: unknown) => {
      const own = error instanceof UnknownNameError ? error.within(read.visible) : error;
      throw new ProblemError(await this.lastStep.anonymous(read, problemFor(own, reply, this.settings.log), asked));
    });
    return this.lastStep.anonymous(read, answer, asked);
  }

  async #answerWithGap(read: Read, answer: () => Promise<object>): Promise<object> {
    try {
      return await this.#withGap(read, await answer());
    } catch (error) {
      if (!(error instanceof DetailedNotFoundError)) throw error;
      throw new DetailedNotFoundError(await this.#withGap(read, error.problem));
    }
  }

  /** So that the last known state cannot pose as an instant that was not observed. */
  async #withGap<T extends object>(read: Read, answer: T): Promise<T> {
    read.signal.throwIfAborted();
    const gap = await this.history.gapAt(read);
    return gap ? { ...answer, gap } : answer;
  }
}
