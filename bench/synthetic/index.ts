import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { Daemon, freePort, scratch, until } from '../../test/support';
import type { Order, Progress } from './process';

/** A synthetic API server, in a process of its own. */
export class SyntheticApi {
  readonly kubeconfig = join(scratch(), 'kubeconfig');

  private constructor(
    readonly url: string,
    private readonly daemon: Daemon,
  ) {
    const config = {
      clusters: [{ name: 'bench', cluster: { server: url } }],
      users: [{ name: 'bench', user: {} }],
      contexts: [{ name: 'bench', context: { cluster: 'bench', user: 'bench' } }],
      'current-context': 'bench',
    };
    writeFileSync(this.kubeconfig, JSON.stringify(config));
  }

  static async start(nodes: number): Promise<SyntheticApi> {
    const port = await freePort();
    const args = ['--import=tsx', fileURLToPath(new URL('process.ts', import.meta.url)), `${port}`, `${nodes}`];
    const daemon = new Daemon('The synthetic API server', process.execPath, args);
    const api = new SyntheticApi(`http://127.0.0.1:${port}`, daemon);
    await until('the synthetic API server', () => api.order({ do: 'count' }), {
      timeoutMs: 300_000,
      signal: daemon.signal,
    });
    return api;
  }

  /** Resolves when the order has been carried out. */
  async order(order: Order): Promise<Progress> {
    const response = await fetch(`${this.url}/orders`, { method: 'POST', body: JSON.stringify(order) });
    return (await response.json()) as Progress;
  }

  async stop(): Promise<void> {
    await this.daemon.stop();
  }
}
