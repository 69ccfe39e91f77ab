import { intern, type ContainerUsage } from '@bayplan/cluster';

/** Pods' usage in a few long arrays. As objects, one reading of a large cluster would be a million for the collector to trace. */
export class PodReadings {
  /** Each pod's first container. */
  readonly #starts = new Map<string, number>();
  /** A pod's containers end at an undefined. */
  readonly #names: (string | undefined)[] = [];
  /** For each of the names, its CPU and then its memory. */
  readonly #amounts: number[] = [];

  get size(): number {
    return this.#starts.size;
  }

  set(key: string, containers: readonly ContainerUsage[]): void {
    this.#starts.set(key, this.#names.length);
    for (const container of [...containers, undefined]) {
      this.#names.push(container && intern(container.name));
      this.#amounts.push(container?.cpuMillis ?? 0, container?.memoryBytes ?? 0);
    }
  }

  get(key: string): ContainerUsage[] | undefined {
    const start = this.#starts.get(key);
    return start === undefined ? undefined : this.#containersFrom(start);
  }

  *[Symbol.iterator](): Iterator<[string, ContainerUsage[]]> {
    for (const [key, start] of this.#starts) yield [key, this.#containersFrom(start)];
  }

  #containersFrom(start: number): ContainerUsage[] {
    const containers: ContainerUsage[] = [];
    for (let at = start, name = this.#names[at]; name !== undefined; name = this.#names[++at]) {
      containers.push({ name, cpuMillis: this.#amounts[2 * at] ?? 0, memoryBytes: this.#amounts[2 * at + 1] ?? 0 });
    }
    return containers;
  }
}
