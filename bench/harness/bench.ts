import type { STORES } from '../../test/support';
import { Rig } from './rig';

export interface Options {
  nodes: number;
  seconds: number;
  rate: number;
  clients: number;
  browser: boolean;
  profile?: string;
  screenshots?: string;
  /** Whether `nodes` was asked for, and is not the default. */
  isSizeGiven: boolean;
  days: number;
  store: (typeof STORES)[number];
}

export interface Figure {
  name: string;
  measured: string;
  target?: string;
  met?: boolean;
  /** Something to compare with, measured in the same run. */
  baseline?: string;
}

type Unit = (value: number) => string;

export const whole: Unit = (value) => Math.round(value).toLocaleString('en-US');
export const duration: Unit = (ms) =>
  ms >= 1000 ? `${(ms / 1000).toFixed(1)} s` : `${ms.toFixed(ms < 10 ? 1 : 0)} ms`;
export const times: Unit = (ratio) => `${ratio.toFixed(2)}×`;
export const mebibytes: Unit = (bytes) =>
  `${bytes < 2 ** 25 ? (bytes / 2 ** 20).toFixed(1) : whole(bytes / 2 ** 20)} MiB`;
export const kilobytes: Unit = (bytes) => `${whole(bytes / 1000)} kB`;

/** The part of a figure that judges it. No samples, and so NaN, is a miss. */
export const atMost = (value: number, most: number, unit: Unit) => ({
  measured: unit(value),
  target: `≤ ${unit(most)}`,
  met: value <= most,
});

export function percentile(values: readonly number[], share: number): number {
  return values.toSorted((a, b) => a - b)[Math.ceil(values.length * share) - 1] ?? NaN;
}

export async function timed<T>(task: () => Promise<T>): Promise<[ms: number, result: T]> {
  const start = performance.now();
  const result = await task();
  return [performance.now() - start, result];
}

function rowOf({ name, measured, target = '', met, baseline = '' }: Figure): string {
  return `| ${name} | ${measured} | ${target}${met === false ? ' **missed**' : ''} | ${baseline} |`;
}

/** One run: its options, its figures, and the large cluster that several benchmarks share. */
export class Bench {
  readonly #figures: Figure[] = [];
  #large?: Promise<Rig>;

  constructor(readonly options: Options) {}

  get metAll(): boolean {
    return this.#figures.every(({ met }) => met !== false);
  }

  /** A size that is given for 5,000 nodes, in proportion to `--nodes`. */
  sized(count: number): number {
    return Math.ceil((count * this.options.nodes) / 5000);
  }

  /** The length of a short stretch of churn. */
  get briefMs(): number {
    return Math.min(12, this.options.seconds) * 1000;
  }

  large(): Promise<Rig> {
    return (this.#large ??= Rig.start(this.options));
  }

  report(figure: Figure): void {
    this.#figures.push(figure);
    console.error(rowOf(figure));
  }

  /** A part that fails is a row of the table, and the other parts go on. */
  async attempt<T>(name: string, part: () => Promise<T>): Promise<T | undefined> {
    try {
      return await part();
    } catch (error) {
      console.error(error);
      this.report({ name, measured: 'did not finish', target: 'finishes', met: false });
      return undefined;
    }
  }

  table(): string {
    return ['| Figure | Measured | Target | Baseline |', '|---|---|---|---|', ...this.#figures.map(rowOf)].join('\n');
  }

  async stop(): Promise<void> {
    await this.#large?.then((rig) => rig.stop()).catch(() => {});
  }
}
