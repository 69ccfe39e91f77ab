import { IncomingMessage } from 'node:http';

/**
 * Java's clients offer an upgrade to HTTP/2 or TLS with ordinary requests. Node.js would hand those to the socket
 * feed, which hangs up on them. Node.js 20 has no setting for this, but goes by `upgrade`.
 */
export class PlainUnlessWebSocket extends IncomingMessage {
  // Not a field of its own, since the base constructor sets `upgrade` before those exist.
  declare private asksToUpgrade: boolean;

  get upgrade(): boolean {
    return this.asksToUpgrade && (this.method === 'CONNECT' || this.headers.upgrade?.toLowerCase() === 'websocket');
  }

  set upgrade(value: boolean) {
    this.asksToUpgrade = value;
  }
}
