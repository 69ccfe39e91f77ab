import { once } from 'node:events';
import { createWriteStream, writeFileSync } from 'node:fs';
import { connect } from 'node:net';
import { join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { freePort, LOOPBACK } from './ports';
import { Daemon, outputOf } from './processes';
import { scratch } from './scratch';
import { toolPath } from './tools';
import { until } from './until';

export const STORES = ['prometheus', 'victoria-metrics'] as const;
type Store = (typeof STORES)[number];

export interface StoredSeries {
  name: string;
  labels: Record<string, string>;
  /** Oldest first. They may reach a day into the future, which stands in for scraping. */
  samples: (readonly [timeMs: number, value: number])[];
}

/** A sample at `from`, and at each step up to and including `to`. */
export const samplesOf = (
  from: number,
  to: number,
  value: number | ((time: number) => number),
  stepMs = 60_000,
): StoredSeries['samples'] =>
  Array.from({ length: Math.floor((to - from) / stepMs) + 1 }, (_, i) => {
    const time = from + i * stepMs;
    return [time, typeof value === 'number' ? value : value(time)];
  });

function* openMetrics(series: Iterable<StoredSeries>) {
  for (const { name, labels, samples } of series) {
    const pairs = Object.entries(labels).map(([label, value]) => `${label}=${JSON.stringify(value)}`);
    const id = pairs.length > 0 ? `${name}{${pairs.join(',')}}` : name;
    yield samples.map(([time, value]) => `${id} ${value} ${time / 1000}\n`).join('');
  }
  yield '# EOF\n';
}

const importLine = ({ name, labels, samples }: StoredSeries) =>
  JSON.stringify({
    metric: { __name__: name, ...labels },
    timestamps: samples.map(([time]) => time),
    values: samples.map(([, value]) => value),
  });

/** A real Prometheus or VictoriaMetrics on loopback. */
export class MetricsStore {
  readonly #folder = scratch();
  #daemon?: Daemon;

  private constructor(
    readonly store: Store,
    readonly port: number,
  ) {}

  /** Needs `prometheus` and `promtool`, or `victoria-metrics`. */
  static async start(series: Iterable<StoredSeries>, store: Store = 'prometheus'): Promise<MetricsStore> {
    const started = new MetricsStore(store, await freePort());
    await (store === 'prometheus' ? started.#writeBlocks(series) : started.#import(series));
    await started.restart();
    return started;
  }

  get url(): string {
    return `http://${LOOPBACK}:${this.port}`;
  }

  /** On the same port and with the same series, and with these flags added. */
  async restart(...flags: string[]): Promise<void> {
    await this.stop();
    const [address, data] = [`${LOOPBACK}:${this.port}`, join(this.#folder, 'data')];
    const [args, ready] =
      this.store === 'prometheus'
        ? [
            [
              '--config.file=prometheus.yml',
              `--storage.tsdb.path=${data}`,
              '--storage.tsdb.retention.time=100y',
              `--web.listen-address=${address}`,
            ],
            'Server is ready to receive web requests',
          ]
        : [
            [
              `-storageDataPath=${data}`,
              '-retentionPeriod=100y',
              `-httpListenAddr=${address}`,
              '-memory.allowedBytes=256MB',
            ],
            'pprof handlers are exposed',
          ];
    const daemon = new Daemon(this.store, toolPath(this.store), [...args, ...flags], { cwd: this.#folder });
    this.#daemon = daemon;
    const isListening = async () => {
      const socket = connect(this.port, LOOPBACK);
      await once(socket, 'connect');
      return socket.destroy();
    };
    await until(`${this.store} to start`, () => daemon.log.includes(ready) && isListening(), { signal: daemon.signal });
  }

  async stop(): Promise<void> {
    await this.#daemon?.stop();
  }

  async #writeBlocks(series: Iterable<StoredSeries>): Promise<void> {
    writeFileSync(join(this.#folder, 'prometheus.yml'), '{}');
    await pipeline(openMetrics(series), createWriteStream(join(this.#folder, 'series')));
    const args = ['tsdb', 'create-blocks-from', 'openmetrics', '--max-block-duration=500h', 'series', 'data'];
    await outputOf(toolPath('promtool'), args, { cwd: this.#folder, timeout: 900_000 });
  }

  async #import(series: Iterable<StoredSeries>): Promise<void> {
    await this.restart();
    for (const each of series) {
      const response = await fetch(`${this.url}/api/v1/import`, { method: 'POST', body: importLine(each) });
      if (!response.ok) throw new Error(`VictoriaMetrics refused ${each.name}: ${await response.text()}`);
    }
    // Only a clean stop is sure to make all that it took searchable.
    await this.#daemon?.stop('SIGTERM');
  }
}
