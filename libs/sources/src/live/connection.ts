import { proxyFor } from '@bayplan/proxy';
import { setMaxListeners } from 'node:events';
import { ApiClient, serverUrl } from '../client/api-client';
import { findTarget, type ClusterChoice, type Target } from '../client/kubeconfig';
import type { Timing } from './timing';

/** A cluster that has been found, and the way to talk to it. */
export class Connection {
  readonly target: Target;
  /** Without any password that the kubeconfig's URL has. */
  readonly address: string;
  readonly description: string;

  constructor(
    private readonly choice: ClusterChoice,
    private readonly timing: Timing,
  ) {
    this.target = findTarget(choice);
    const { context, cluster } = this.target;
    const server = serverUrl(this.target);
    const proxy = proxyFor(server, cluster.parsed.proxyUrl);
    this.address = server.origin + server.pathname.replace(/\/$/, '');
    const route = proxy ? `${this.address}, through the proxy ${proxy.host}` : this.address;
    this.description = `${context === undefined ? 'the cluster it runs in' : `context "${context}"`} (${route})`;
  }

  /** Nothing is left running afterwards. The signal that `work` gets aborts with `outer`, or when the work ends. */
  async use<T>(
    outer: AbortSignal | undefined,
    work: (client: ApiClient, signal: AbortSignal) => Promise<T>,
  ): Promise<T> {
    const client = new ApiClient(this.choice, this.target, this.timing.pluginTimeoutMs);
    const ending = new AbortController();
    setMaxListeners(0, ending.signal);
    const end = () => {
      ending.abort();
      void client.close();
    };
    if (outer?.aborted) end();
    outer?.addEventListener('abort', end);
    try {
      return await work(client, ending.signal);
    } finally {
      outer?.removeEventListener('abort', end);
      end();
    }
  }
}
