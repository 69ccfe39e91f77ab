import { ForbiddenException, Injectable, UnauthorizedException } from '@nestjs/common';
import type { FastifyInstance, FastifyReply, FastifyRequest } from 'fastify';
import { parseInput } from '@bayplan/answers';
import { PROGRESS_TYPE } from '@bayplan/api/progress';
import { QUESTION_NAMES, questionNamed, type QuestionName } from '@bayplan/api/questions';
import { routeOf } from '@bayplan/api/routes';
import { runInSlices } from '@bayplan/slices';
import { namespacesOf } from '../access/grants';
import { RequestGuard } from '../access/request-guard';
import { Clusters } from '../clusters/clusters';
import type { Read } from '../clusters/read';
import { HistoryAnswers } from '../history/history.answers';
import type { Call } from '../http/handlers';
import { hasLongList, jsonInSteps } from '../http/json-in-steps';
import { DetailedNotFoundError, problemFor } from '../http/problems';
import { withProgressLines } from '../http/progress-stream';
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

  async #answer(
    name: QuestionName,
    { params, query, body, headers, raw }: Request,
    reply: FastifyReply,
  ): Promise<object> {
    const handler = this.handlers.byName[name] as (read: Read | Call, input: object) => object | Promise<object>;
    const { cluster = '', ...subject } = params;
    const { isOfCluster } = routeOf(name);
    const input = parseInput(name, { path: isOfCluster ? subject : params, query, body });
    const [caller, signal] = [this.guard.callerOf(raw), clientSignal(reply)];
    signal.throwIfAborted();
    void reply.status(questionNamed(name).status ?? 200);
    if (!isOfCluster) return handler({ caller, signal, reply }, input);

    if (!caller) throw new UnauthorizedException('Sign in to ask about a cluster.');
    const at = query.at === undefined ? undefined : Date.parse(query.at);
    const visible = namespacesOf(caller, cluster);
    if (!visible?.isAll) throw new ForbiddenException('This takes access to the whole cluster.');
    const read: Read = { cluster: this.clusters.named(cluster), at, caller, visible, signal };
    const answer = this.#answerWithGap(read, async () => handler(read, input)).then((whole) =>
      hasLongList(whole) ? runInSlices(jsonInSteps(whole), signal) : whole,
    );
    const sent = await (headers.accept?.includes(PROGRESS_TYPE)
      ? withProgressLines(answer, { reply, signal }, (error) => problemFor(error, reply, this.settings.log))
      : answer);
    if (Buffer.isBuffer(sent)) void reply.type('application/json; charset=utf-8');
    return sent;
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
