import { cpSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { builtBinary, isolatedEnv, nodeFlags } from './cli';
import { freePort, LOOPBACK } from './ports';
import { Daemon, type Exit } from './processes';
import { scratch } from './scratch';
import { type Timeouts, until } from './until';

type Query = Record<string, string | number | boolean>;

interface Cluster {
  name: string;
  state: 'syncing' | 'live' | 'stale';
  recordedThrough: string | null;
}

export interface ServeOptions {
  kubeconfig?: string;
  /** Further arguments, such as `--demo` or `-f FILE`. */
  args?: string[];
  /** Becomes the `--config` file. */
  config?: object;
  /** With a kubeconfig and no `databaseUrl`, the default is a new folder. */
  dataDir?: string;
  databaseUrl?: string;
  port?: number;
  env?: NodeJS.ProcessEnv;
  /** A command that is given Node.js and its arguments to run. */
  launcher?: string[];
  /** Sent with each request, say for signing in. */
  headers?: Record<string, string>;
  /** What `start` waits for: by default, a live cluster. */
  waitFor?: Cluster['state'] | 'listening';
  timeoutMs?: number;
}

/** It has none of Bayplan's tables yet. */
function newDataDir(): string {
  const [folder, empty] = [scratch(), process.env.BAYPLAN_TEST_EMPTY_DATABASE];
  if (empty) cpSync(empty, folder, { recursive: true });
  return folder;
}

/** The built `bayplan serve`, on loopback, and a client for its REST API. */
export class BayplanServer {
  readonly url: string;
  readonly options: ServeOptions & { port: number };
  readonly configFile: string | undefined;
  readonly #daemon: Daemon;
  #clusterName?: string;

  private constructor(options: ServeOptions & { port: number }) {
    const { kubeconfig, args = [], config, dataDir, databaseUrl, port, env, launcher = [] } = options;
    const configFile = config && join(scratch(), 'config.yaml');
    if (configFile) writeFileSync(configFile, JSON.stringify(config));
    const flags = { kubeconfig, port, config: configFile, 'data-dir': dataDir, 'database-url': databaseUrl };
    const given = Object.entries(flags).flatMap(([flag, value]) => (value ? [`--${flag}`, String(value)] : []));
    this.options = options;
    this.configFile = configFile;
    this.url = `http://${LOOPBACK}:${port}`;
    const node = [process.execPath, ...nodeFlags(!kubeconfig)];
    const [file = '', ...rest] = [...launcher, ...node, builtBinary(), 'serve', ...given, ...args];
    this.#daemon = new Daemon('bayplan serve', file, rest, { env: isolatedEnv(env) });
  }

  static async start(options: ServeOptions): Promise<BayplanServer> {
    const { kubeconfig, databaseUrl, port = await freePort(), waitFor = 'live', timeoutMs = 120_000 } = options;
    const dataDir = options.dataDir ?? (kubeconfig && !databaseUrl ? newDataDir() : undefined);
    const server = new BayplanServer({ ...options, port, dataDir });
    try {
      if (waitFor === 'listening')
        await server.until('the server to listen', () => server.fetch('/healthz'), { timeoutMs });
      else await server.reaches(waitFor, { timeoutMs });
    } catch (error) {
      await server.kill();
      throw error;
    }
    return server;
  }

  get pid(): number | undefined {
    return this.#daemon.pid;
  }

  get log(): string {
    return this.#daemon.log;
  }

  get exited(): Promise<Exit> {
    return this.#daemon.exited;
  }

  /** SIGTERM. */
  stop(): Promise<Exit> {
    return this.#daemon.stop('SIGTERM');
  }

  /** SIGKILL. */
  kill(): Promise<Exit> {
    return this.#daemon.stop('SIGKILL');
  }

  signal(name: NodeJS.Signals): void {
    if (this.pid !== undefined && !this.#daemon.signal.aborted) process.kill(this.pid, name);
  }

  /** Rewrites its `--config` file, sends SIGHUP, and waits until the file is taken or refused. */
  async reload(config: object | string): Promise<void> {
    if (!this.configFile) throw new Error('The server was started without a configuration');
    const attempts = () => this.log.split(/Reloaded the configuration|The configuration is refused/).length;
    const before = attempts();
    writeFileSync(this.configFile, typeof config === 'string' ? config : JSON.stringify(config));
    this.signal('SIGHUP');
    await this.until('the reload', () => attempts() > before);
  }

  /** The sum of a metric's series. */
  async metric(name: string): Promise<number> {
    const lines = (await (await this.fetch('/metrics')).text())
      .split('\n')
      .filter((line) => line.split(/[{ ]/)[0] === name);
    if (lines.length === 0) throw new Error(`There is no metric ${name}`);
    return lines.reduce((sum, line) => sum + Number(line.split(' ').at(-1)), 0);
  }

  /** Stops this server if it runs, and returns a new one with the same port and history. */
  async restart(changes?: ServeOptions): Promise<BayplanServer> {
    await this.stop();
    return BayplanServer.start({ ...this.options, ...changes });
  }

  /** Like `until`, but it gives up when the server exits, and its failure has the server's log. */
  async until<T>(what: string, probe: () => T | Promise<T>, timeouts?: Timeouts) {
    const { signal } = this.#daemon;
    try {
      return await until(what, probe, { ...timeouts, signal });
    } catch (error) {
      if (signal.aborted || !(error instanceof Error)) throw error;
      throw new Error(`${error.message}\nThe server's log ends:\n${this.log.slice(-3000)}`, { cause: error });
    }
  }

  async reaches(state: Cluster['state'], timeouts?: Timeouts): Promise<void> {
    await this.until(`the cluster to be ${state}`, async () => (await this.cluster()).state === state, timeouts);
  }

  /** Waits until all that the server has seen so far is in its history. */
  async recorded(timeouts?: Timeouts): Promise<void> {
    const now = Date.now();
    const passed = async () => Date.parse((await this.cluster()).recordedThrough ?? '') >= now;
    await this.until('recordedThrough to reach the present', passed, timeouts);
  }

  /** The first cluster, which relative routes are about. */
  async cluster(): Promise<Cluster> {
    const [cluster] = (await this.get<{ items: Cluster[] }>('/api/v1/clusters')).items;
    if (!cluster) throw new Error('The server lists no cluster');
    return cluster;
  }

  /** The response, whatever its status. A route such as 'pods' is the cluster's; one such as '/readyz' is taken as it is. */
  async fetch(route: string, init: RequestInit & { headers?: Record<string, string> } = {}): Promise<Response> {
    this.#daemon.signal.throwIfAborted();
    const path = route.startsWith('/') ? route : `${await this.#clusterPath()}/${route}`;
    return fetch(this.url + path, { ...init, headers: { ...this.options.headers, ...init.headers } });
  }

  get<T>(route: string, query: Query = {}): Promise<T> {
    const search = new URLSearchParams(
      Object.entries(query).map(([key, value]): [string, string] => [key, String(value)]),
    );
    return this.#json(search.size > 0 ? `${route}?${search.toString()}` : route);
  }

  /** The items of every page. */
  async all<T>(route: string, query: Query = {}): Promise<T[]> {
    const items: T[] = [];
    let paging: Query | undefined = {};
    while (paging) {
      const page: { items: T[]; next: string | null } = await this.get(route, { limit: 1000, ...query, ...paging });
      items.push(...page.items);
      paging = page.next ? { cursor: page.next } : undefined;
    }
    return items;
  }

  post<T>(route: string, body: object): Promise<T> {
    return this.#json(route, {
      method: 'POST',
      headers: { 'content-type': 'application/json' },
      body: JSON.stringify(body),
    });
  }

  async #clusterPath(): Promise<string> {
    this.#clusterName ??= (await this.cluster()).name;
    return `/api/v1/clusters/${encodeURIComponent(this.#clusterName)}`;
  }

  async #json<T>(route: string, init?: Parameters<BayplanServer['fetch']>[1]): Promise<T> {
    const response = await this.fetch(route, init);
    const body = await response.text();
    if (!response.ok) throw new Error(`${init?.method ?? 'GET'} ${route} answered ${response.status}: ${body}`);
    return (body ? JSON.parse(body) : undefined) as T;
  }
}
