import { randomUUID } from 'node:crypto';
import { mkdirSync } from 'node:fs';
import { resolve } from 'node:path';
import { BayplanServer, freePort, Postgres } from '../../test/support';
import { SyntheticApi } from '../synthetic';

export const PATIENCE = { timeoutMs: 600_000, everyMs: 100 };

const PRICES = { currency: 'USD', resources: [{ coreHourly: 0.033, gibHourly: 0.0044 }] };

export interface Reading {
  cpuMs: number;
  residentBytes: number;
  peakBytes: number;
  heapBytes: number;
  /** Of the event loop, since the stretch began. */
  delayP99Ms: number;
  delayMaxMs: number;
}

interface RigOptions {
  nodes: number;
  embedded?: boolean;
  profile?: string;
  config?: object;
}

/** The built server, live on a synthetic cluster, with a database of its own. */
export class Rig {
  private constructor(
    readonly api: SyntheticApi,
    readonly server: BayplanServer,
    readonly postgres: Postgres | undefined,
    /** From the start of the process to `live`. */
    readonly startUpMs: number,
    private readonly probePort: number,
    private readonly options: RigOptions,
  ) {}

  static async start(options: RigOptions): Promise<Rig> {
    const [api, postgres, probePort] = await Promise.all([
      SyntheticApi.start(options.nodes),
      options.embedded ? undefined : Postgres.start(),
      freePort(),
    ]);
    const start = performance.now();
    const server = await BayplanServer.start({
      kubeconfig: api.kubeconfig,
      databaseUrl: postgres?.url(),
      config: { prices: PRICES, ...options.config },
      env: { NODE_OPTIONS: `--import=${new URL('probe.mjs', import.meta.url).href}`, BENCH_PROBE_PORT: `${probePort}` },
      ...PATIENCE,
    });
    const rig = new Rig(api, server, postgres, performance.now() - start, probePort, options);
    await server.recorded(PATIENCE);
    return rig;
  }

  get nodes(): number {
    return this.options.nodes;
  }

  /** `collect` first collects all garbage, which holds the server up. */
  async probe(action: 'read' | 'collect' | 'begin' | 'end', profile = ''): Promise<Reading> {
    const url = `http://127.0.0.1:${this.probePort}/${action}?profile=${encodeURIComponent(profile)}`;
    return (await (await fetch(url)).json()) as Reading;
  }

  /** What the server went through during a task. Stretches cannot be nested. */
  async stretch(name: string, task: () => Promise<unknown>): Promise<Reading & { wallMs: number }> {
    const { profile: folder, nodes } = this.options;
    if (folder) mkdirSync(folder, { recursive: true });
    const profile = folder && resolve(folder, `${name}-${nodes}.cpuprofile`);
    const [before, start] = [await this.probe('begin', profile), performance.now()];
    await task();
    const [wallMs, after] = [performance.now() - start, await this.probe('end', profile)];
    return { ...after, wallMs, cpuMs: after.cpuMs - before.cpuMs };
  }

  /** How far the history's commits are behind the present. */
  async backlogMs(): Promise<number> {
    const { recordedThrough } = await this.server.cluster();
    return Date.now() - Date.parse(recordedThrough ?? '');
  }

  /** Waits until the server has seen all that pods have done. Returns the number of the cluster's changes so far. */
  async caughtUp(): Promise<number> {
    const name = `mark-${randomUUID()}`;
    const { changes } = await this.api.order({ do: 'mark', name });
    await this.server.until('the server to catch up', () => this.server.get(`pods/shop/${name}`), PATIENCE);
    return changes;
  }

  /** A figure is worth nothing if it was reached by dropping changes. */
  async requireNothingLost(): Promise<void> {
    const sent = await this.caughtUp();
    await this.server.recorded(PATIENCE);
    const lines = (await (await this.server.fetch('/metrics')).text()).split('\n');
    for (const name of ['bayplan_changes_total', 'bayplan_history_entries_total']) {
      const count = Number(
        lines
          .find((line) => line.startsWith(`${name}{`))
          ?.split(' ')
          .at(-1),
      );
      if (count !== sent) throw new Error(`${sent} changes were sent, and ${name} is ${count}`);
    }
  }

  async stop(): Promise<void> {
    await this.server.kill();
    await Promise.all([this.api.stop(), this.postgres?.stop('immediate')]);
  }
}
