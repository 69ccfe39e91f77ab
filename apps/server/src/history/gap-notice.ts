import { Injectable, type CallHandler, type ExecutionContext, type NestInterceptor } from '@nestjs/common';
import type { FastifyRequest } from 'fastify';
import { mergeMap, type Observable } from 'rxjs';
import { isFields } from '@bayplan/cluster';
import { describeGap } from './describe';
import { Histories } from './histories';

type Request = FastifyRequest<{ Params: { cluster?: string }; Querystring: { at?: string } }>;

/** Adds `gap` to any answer about an instant that was not observed, so that the last known state cannot pose as it. */
@Injectable()
export class GapNotice implements NestInterceptor {
  constructor(private readonly histories: Histories) {}

  intercept(context: ExecutionContext, next: CallHandler<unknown>): Observable<unknown> {
    if (context.getType() !== 'http') return next.handle();
    const { params, query } = context.switchToHttp().getRequest<Request>();
    const history = this.histories.all.find(({ cluster }) => cluster.name === params.cluster);
    const time = Date.parse(query.at ?? '');
    if (!history || Number.isNaN(time)) return next.handle();
    return next.handle().pipe(
      mergeMap(async (body) => {
        if (!isFields(body) || Object.getPrototypeOf(body) !== Object.prototype) return body;
        const gap = await history.reader().gapAt(time);
        return gap ? { ...body, gap: describeGap(gap) } : body;
      }),
    );
  }
}
