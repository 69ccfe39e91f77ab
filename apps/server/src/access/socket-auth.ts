import type { IncomingMessage } from 'node:http';
import { Injectable } from '@nestjs/common';
import type { Server } from 'socket.io';
import { sameContent } from '@bayplan/common';
import { Callers, type KnownCaller } from './callers';
import { RequestGuard } from './request-guard';
import { Settings } from '../settings';
import type { Session } from './tokens';
import { SignOuts } from './sign-outs';

type EngineSocket = { request: IncomingMessage; close(): void } & NodeJS.EventEmitter;

const ignore = () => {};

const identityOf = ({ name, via, grants, session }: KnownCaller) => ({
  name,
  via,
  grants,
  until: session?.expiresAt ?? null,
});

/** The socket's requests never reach Fastify's hooks, so this puts the same guard before them. */
@Injectable()
export class SocketAuth {
  constructor(
    private readonly guard: RequestGuard,
    private readonly callers: Callers,
    private readonly signOuts: SignOuts,
    private readonly settings: Settings,
  ) {}

  protect(engine: Server['engine']): void {
    engine.opts.allowRequest = (request, answer) => {
      // Nothing else listens while an upgrade waits, so a client that resets it would end the process.
      request.socket.on('error', ignore);
      void this.#rejectionOf(request, engine).then((rejection) => {
        request.socket.off('error', ignore);
        return answer(rejection, rejection === undefined);
      });
    };
    this.#followAccess(engine);
    const signedIn = new Map<EngineSocket, Session>();
    this.signOuts.on('added', () => {
      for (const [socket, session] of signedIn) if (this.signOuts.hasEnded(session)) socket.close();
    });
    engine.on('connection', (socket: EngineSocket) => {
      const session = this.guard.callerOf(socket.request)?.session;
      if (!session) return;
      if (this.signOuts.hasEnded(session)) return socket.close();
      const expiry = setTimeout(() => socket.close(), session.expiresAt - Date.now()).unref();
      signedIn.set(socket, session);
      socket.once('close', () => {
        clearTimeout(expiry);
        signedIn.delete(socket);
      });
    });
  }

  /** A socket keeps the grants and the expiry that it was opened with, so it is closed when they change. Its client then reconnects. */
  #followAccess(engine: Server['engine']): void {
    const open = new Set<EngineSocket>();
    const check = async (socket: EngineSocket) => {
      const before = this.guard.callerOf(socket.request);
      const now = await this.callers.of(socket.request).catch(() => undefined);
      if (!before || !now || !sameContent(identityOf(before), identityOf(now))) socket.close();
    };
    this.settings.onChange(
      ({ access }) => access,
      () => open.forEach((socket) => void check(socket)),
    );
    engine.on('connection', (socket: EngineSocket) => {
      open.add(socket);
      socket.once('close', () => open.delete(socket));
      // A reload may have come during the handshake.
      void check(socket);
    });
  }

  async #rejectionOf(request: IncomingMessage, engine: Server['engine']): Promise<string | undefined> {
    const rejection = await this.guard.rejectionOf(request);
    const max = this.settings.config.limits.sockets;
    const crowded = engine.clientsCount >= max ? `There are ${max} sockets open already (limits.sockets).` : undefined;
    return rejection?.detail ?? crowded;
  }
}
