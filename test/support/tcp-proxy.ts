import { once } from 'node:events';
import net from 'node:net';
import { listen, LOOPBACK } from './ports';

/** Stands between a client and a port on loopback, and breaks the way networks do. */
export class TcpProxy {
  /** How many connections it has accepted. */
  connections = 0;
  readonly #server = net.createServer({ pauseOnConnect: true });
  /** Each open socket, and the one that it forwards to. */
  readonly #peers = new Map<net.Socket, net.Socket>();
  #state: 'forwarding' | 'frozen' | 'refusing' = 'forwarding';
  #port = 0;

  static async start(targetPort: number): Promise<TcpProxy> {
    const proxy = new TcpProxy();
    proxy.#server.on('connection', (client) => proxy.#accept(client, targetPort));
    proxy.#port = await listen(proxy.#server);
    return proxy;
  }

  get port(): number {
    return this.#port;
  }

  /** A silent hang: connections stay open and new ones are accepted, but no byte passes. */
  freeze(): void {
    this.#state = 'frozen';
    for (const [from, to] of this.#peers) from.unpipe(to).pause();
  }

  /** Resets the open connections. New ones are treated as before. */
  reset(): void {
    for (const socket of this.#peers.keys()) {
      if (socket.readyState === 'open') socket.resetAndDestroy();
      else socket.destroy();
    }
    this.#peers.clear();
  }

  /** Resets the open connections, and each new one until `resume`. */
  refuse(): void {
    this.#state = 'refusing';
    this.reset();
  }

  /** Forwards again, starting with what was held back. With 'new-only', frozen connections stay dead, as after a NAT has lost them. */
  resume(connections: 'all' | 'new-only' = 'all'): void {
    this.#state = 'forwarding';
    if (connections === 'all') for (const [from, to] of this.#peers) from.unpipe(to).pipe(to);
  }

  async stop(): Promise<void> {
    this.refuse();
    await once(this.#server.close(), 'close');
  }

  #accept(client: net.Socket, targetPort: number): void {
    this.connections++;
    if (this.#state === 'refusing') return void client.resetAndDestroy();
    const upstream = net.connect(targetPort, LOOPBACK);
    this.#forward(client, upstream);
    this.#forward(upstream, client);
  }

  #forward(from: net.Socket, to: net.Socket): void {
    this.#peers.set(from, to);
    from
      .setNoDelay()
      .on('error', () => to.destroy())
      .on('close', () => this.#peers.delete(from));
    if (this.#state === 'forwarding') from.pipe(to);
  }
}
