import type { IncomingMessage } from 'node:http';
import { Injectable } from '@nestjs/common';
import type { Server } from 'socket.io';
import { RequestGuard } from '../http/request-guard';
import { Settings } from '../settings';
import { Callers } from './callers';

/** The socket's requests never reach Fastify's hooks, so this puts the same guard before them. */
@Injectable()
export class SocketDoor {
  constructor(
    private readonly guard: RequestGuard,
    private readonly callers: Callers,
    private readonly settings: Settings,
  ) {}

  protect(engine: Server['engine']): void {
    const most = this.settings.config.limits.sockets;
    engine.opts.allowRequest = (request, answer) => {
      const crowded =
        engine.clientsCount >= most ? `There are ${most} sockets open already (limits.sockets).` : undefined;
      const refusal = this.guard.refusalOf(request)?.detail ?? crowded;
      answer(refusal, refusal === undefined);
    };
    engine.on('connection', (socket: { request: IncomingMessage; close(): void } & NodeJS.EventEmitter) => {
      const expiresAt = this.callers.of(socket.request)?.expiresAt;
      if (expiresAt === undefined) return;
      const expiry = setTimeout(() => socket.close(), expiresAt - Date.now()).unref();
      socket.once('close', () => clearTimeout(expiry));
    });
  }
}
