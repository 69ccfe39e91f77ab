import { promisify } from 'node:util';
import { gzip } from 'node:zlib';
import { Injectable, type CallHandler, type ExecutionContext, type NestInterceptor } from '@nestjs/common';
import type { FastifyReply } from 'fastify';
import { mergeMap, type Observable } from 'rxjs';

const compress = promisify(gzip);
const ACCEPTS_GZIP = /(^|,)\s*gzip\s*(,|$|;\s*q=(?!0(\.0*)?\s*(,|$)))/i;
const LEAST_WORTHWHILE_LENGTH = 1024;

/** Compresses a route's JSON, off the event loop, for clients that accept it. */
@Injectable()
export class Gzip implements NestInterceptor {
  intercept(context: ExecutionContext, next: CallHandler<unknown>): Observable<unknown> {
    const reply = context.switchToHttp().getResponse<FastifyReply>();
    return next.handle().pipe(
      mergeMap(async (answer) => {
        const json = JSON.stringify(answer);
        reply.type('application/json; charset=utf-8').header('vary', 'accept-encoding');
        const accepted = ACCEPTS_GZIP.test(reply.request.headers['accept-encoding'] ?? '');
        if (!accepted || json.length < LEAST_WORTHWHILE_LENGTH) return json;
        const body = await compress(json);
        reply.header('content-encoding', 'gzip');
        return body;
      }),
    );
  }
}
