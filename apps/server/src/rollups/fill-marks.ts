import type { Lease } from '@bayplan/history';
import type { Storage } from './series';

const KEY = { series: 'prometheus', hours: 1 };

/** `empty` is an hour for which Prometheus had nothing. That may change, so it is asked for again. */
export type Mark = 'filled' | 'empty';

/** Which hours have been read from one Prometheus. They are rows of `rollups`, so that they are pruned with those. */
export class FillMarks {
  constructor(
    private readonly storage: Pick<Storage, 'database'>,
    /** Of the store and the cluster's labels, so that a change to either has everything read again. */
    private readonly subject: string,
  ) {}

  async read(clusterId: number, hours: readonly number[]): Promise<Map<number, Mark>> {
    const rows = await this.storage.database.rollups.read(clusterId, KEY, hours, [this.subject]);
    return new Map(rows.map(({ start, data }) => [start, data[0] === 1 ? 'filled' : 'empty']));
  }

  async write(lease: Lease, marks: ReadonlyMap<number, Mark>): Promise<void> {
    const rows = [...marks].map(([start, mark]) => ({
      start,
      subject: this.subject,
      data: Uint8Array.of(Number(mark === 'filled')),
    }));
    await this.storage.database.rollups.write(lease, KEY, rows);
  }
}

/** Of any Prometheus, even one that is no longer configured. */
export const pruneMarks = ({ database }: Pick<Storage, 'database'>, lease: Lease, before: number): Promise<void> =>
  database.rollups.prune(lease, KEY, before);
