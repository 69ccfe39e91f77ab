import { mkdirSync } from 'node:fs';
import { resolve } from 'node:path';
import { BayplanServer, freePort, Postgres } from '../../test/support';
import { SyntheticApi } from '../synthetic';

export const PATIENCE = { timeoutMs: 600_000, everyMs: 100 };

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
      env: { NODE_OPTIONS: `--import=${new URL('probe.mjs', import.meta.url).href}`, BENCH_PROBE_PORT: `${probePort}` },
      ...PATIENCE,
    });
    const rig = new Rig(api, server, postgres, performance.now() - start, probePort, options);
    await server.recorded(PATIENCE);
    return rig;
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

  /** The sum of a metric's series that have this text among their labels. */
  async metric(name: string, label = ''): Promise<number> {
    const lines = (await (await this.server.fetch('/metrics')).text()).split('\n');
    const series = lines.filter((line) => line.startsWith(`${name}{`) && line.includes(label));
    return series.reduce((sum, line) => sum + Number(line.split(' ').at(-1)), 0);
  }

  /** How far the history's commits are behind the present. */
  async backlogMs(): Promise<number> {
    const { recordedThrough } = await this.server.cluster();
    return Date.now() - Date.parse(recordedThrough ?? '');
  }

  /** Waits until the server has seen all that the cluster has done. Returns the number of its changes so far. */
  async caughtUp(): Promise<number> {
    const { changes } = await this.api.order({ do: 'count' });
    const hasSeenAll = async () => (await this.metric('bayplan_changes_total')) >= changes;
    await this.server.until(`${changes} changes to be seen`, hasSeenAll, { timeoutMs: 120_000, everyMs: 250 });
    return changes;
  }

  async stop(): Promise<void> {
    await this.server.kill();
    await Promise.all([this.api.stop(), this.postgres?.stop('immediate')]);
  }
}
