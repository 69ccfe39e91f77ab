import { startOf, type Rollup } from '@bayplan/analysis/rollups';
import { chunksOf, entryOf, HOUR_MS, messageOf } from '@bayplan/common';
import { describeSetAside, writeSettingAside, type Database, type Lease } from '@bayplan/history';

interface SeriesKind<T> {
  readonly name: string;
  /** The lengths that it is stored in. */
  readonly spansMs: readonly number[];
  create(): T;
  decode(bytes: Uint8Array): T;
}

/** Where a cluster's rollups are kept. It has no ID until it has been identified and filed. */
export interface Storage {
  readonly database: Pick<Database, 'rollups'>;
  readonly clusterId: number | undefined;
  readonly lease: Lease | undefined;
  readonly role: 'collector' | 'standby' | undefined;
}

/** Where to tell people of what was lost. */
export interface Warnings {
  warn(message: string): void;
}

/** By start, and then by subject. */
export type Table<T> = Map<number, Map<string, T>>;

const SUBJECTS_PER_WRITE = 250;
/** Bounds the memory that an outage of the database takes. */
const MAX_UNWRITTEN = 50_000;

const oldestFirst = <T>(table: Table<T>) => [...table].sort(([a], [b]) => a - b);

/**
 * One kind of rollup of one cluster: what is stored, and what has been seen since.
 *
 * New readings gather in `open`. A flush seals them, and merges them into the stored rows. Sealed readings never
 * change, and a row takes in only readings later than its own, so a flush that failed halfway is simply run again,
 * and a read may lay unwritten readings over the rows without knowing how far a flush has got.
 */
export class Series<T extends Rollup<T>> {
  #open: Table<T> = new Map();
  #sealed: Table<T> = new Map();

  constructor(
    private readonly kind: SeriesKind<T>,
    private readonly storage: Storage,
    private readonly warnings: Warnings,
  ) {}

  /** How many rollups wait to be written. */
  get unwritten(): number {
    return [...this.#open.values(), ...this.#sealed.values()].reduce((total, hour) => total + hour.size, 0);
  }

  /** The rollup that takes a subject's readings at this time. Use it at once: the next flush seals it. */
  at(time: number, subject: string): T {
    const hour = entryOf(this.#open, startOf(time, HOUR_MS), () => new Map<string, T>());
    return entryOf(hour, subject, () => this.kind.create());
  }

  /** The rollups are the caller's own. */
  read(spanMs: number, starts: readonly number[], subjects: readonly string[]): Promise<Table<T>> {
    return this.#merged(spanMs, starts, subjects, [this.#sealed, this.#open]);
  }

  /** Without what waits to be written. */
  readStored(spanMs: number, starts: readonly number[], subjects: readonly string[]): Promise<Table<T>> {
    return this.#merged(spanMs, starts, subjects, []);
  }

  waitsUpTo(latestHour: number): boolean {
    return [...this.#open.keys(), ...this.#sealed.keys()].some((hour) => hour <= latestHour);
  }

  /** Writes over the stored rows, so it must not run during a flush. */
  replace(lease: Lease, spanMs: number, table: Table<T>): Promise<void> {
    const rows = [...table].flatMap(([start, rollups]) =>
      [...rollups].map(([subject, rollup]) => ({ start, subject, data: rollup.encode() })),
    );
    return this.storage.database.rollups.write(lease, this.#key(spanMs), rows);
  }

  /** Only one flush may run at a time. */
  async flush(lease: Lease): Promise<void> {
    await this.#writeSealed(lease);
    [this.#sealed, this.#open] = [this.#open, new Map<number, Map<string, T>>()];
    await this.#writeSealed(lease);
  }

  discard(): void {
    this.#open = new Map();
    this.#sealed = new Map();
  }

  /** Gives up the oldest hours while too much is waiting. The newest always stays. */
  shed(): void {
    for (const [start] of oldestFirst(this.#open).slice(0, -1)) {
      if (this.unwritten <= MAX_UNWRITTEN) return;
      this.#open.delete(start);
      this.warnings.warn(`An hour of ${this.kind.name} rollups was dropped, since it could not be stored`);
    }
  }

  async prune(lease: Lease, before: number): Promise<void> {
    for (const spanMs of this.kind.spansMs) await this.storage.database.rollups.prune(lease, this.#key(spanMs), before);
  }

  #key(spanMs: number) {
    return { series: this.kind.name, hours: spanMs / HOUR_MS };
  }

  async #writeSealed(lease: Lease): Promise<void> {
    for (const [hour, deltas] of oldestFirst(this.#sealed)) {
      const batch: Table<T> = new Map([[hour, deltas]]);
      for (const spanMs of this.kind.spansMs) {
        const start = startOf(hour, spanMs);
        const write = async (subjects: readonly string[]) =>
          this.replace(lease, spanMs, await this.#merged(spanMs, [start], subjects, [batch]));
        for (const subjects of chunksOf([...deltas.keys()], SUBJECTS_PER_WRITE)) {
          const warning = describeSetAside(await writeSettingAside(subjects, write), (name) => `The usage of ${name}`);
          if (warning) this.warnings.warn(warning);
        }
      }
    }
    this.#sealed = new Map();
  }

  async #merged(spanMs: number, starts: readonly number[], subjects: readonly string[], batches: readonly Table<T>[]) {
    const { database, clusterId } = this.storage;
    const isStored = clusterId !== undefined && starts.length > 0;
    const rows = isStored ? await database.rollups.read(clusterId, this.#key(spanMs), starts, subjects) : [];
    const table: Table<T> = new Map(starts.map((start) => [start, new Map<string, T>()]));
    for (const { start, subject, data } of rows) table.get(start)?.set(subject, this.#decode(subject, data));
    for (const [hour, deltas] of batches.flatMap(oldestFirst)) {
      const into = table.get(startOf(hour, spanMs));
      if (!into) continue;
      for (const subject of subjects) {
        const delta = deltas.get(subject);
        if (delta) entryOf(into, subject, () => this.kind.create()).absorb(delta);
      }
    }
    return table;
  }

  /** One damaged row must not stop every other from being read and written. */
  #decode(subject: string, data: Uint8Array): T {
    try {
      return this.kind.decode(data);
    } catch (error) {
      this.warnings.warn(`Some stored usage of ${subject} cannot be read, and is left out: ${messageOf(error)}`);
      return this.kind.create();
    }
  }
}
