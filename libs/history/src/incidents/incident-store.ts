import type { IncidentRecord, LastKnown, StoredIncident } from '@bayplan/analysis/incidents';
import { MINUTE_MS, type NamespaceLists } from '@bayplan/common';
import { inNamespaces } from '../database/in-namespaces';
import { Prisma, type Incident, type PrismaClient } from '../generated/prisma/client';
import { fenced, type Lease } from '../leases/fence';

interface IncidentSearch {
  readonly state?: 'open' | 'ended';
  readonly namespaces?: NamespaceLists;
  readonly from?: number;
  readonly to?: number;
  readonly beforeId?: string;
  readonly limit: number;
}

/** One that ended within this time of the last observation may yet come back. */
const RECENT_MS = 30 * MINUTE_MS;

const storedOf = ({ record, observedThrough }: Incident): StoredIncident => ({
  record: JSON.parse(record) as IncidentRecord,
  observedThrough: observedThrough.getTime(),
});

export class IncidentStore {
  constructor(private readonly prisma: PrismaClient) {}

  /** The incidents that are open, recent or have one of these IDs, oldest first, and how things stood when last seen. */
  async resume({ clusterId }: Lease, ids: readonly string[]): Promise<LastKnown> {
    const { _max } = await this.prisma.observedSpan.aggregate({ where: { clusterId }, _max: { through: true } });
    const observedThrough = _max.through?.getTime();
    const recent = { endedAt: { gt: new Date(Math.max(0, (observedThrough ?? 0) - RECENT_MS)) } };
    const rows = await this.prisma.incident.findMany({
      where: { clusterId, OR: [{ endedAt: null }, recent, { id: { in: [...ids] } }] },
      orderBy: { id: 'asc' },
    });
    const down = await this.prisma.exposureSpan.findMany({ where: { clusterId, endedAt: null, risk: 'down' } });
    return { incidents: rows.map(storedOf), observedThrough, down: down.map(({ workload }) => workload) };
  }

  /** Those that are not given have not changed up to that time. */
  save(lease: Lease, records: readonly IncidentRecord[], observedThroughMs: number): Promise<void> {
    const [{ clusterId }, observedThrough] = [lease, new Date(observedThroughMs)];
    return fenced(this.prisma, lease, async (tx) => {
      for (const record of records) {
        const { id, startedAt, endedAt, casualties } = record;
        const update = {
          startedAt: new Date(startedAt),
          endedAt: endedAt === undefined ? null : new Date(endedAt),
          observedThrough,
          namespaces: [...new Set(casualties.map(({ workload }) => workload.namespace))],
          record: JSON.stringify(record),
        };
        const where = { clusterId_id: { clusterId, id } };
        await tx.incident.upsert({ where, create: { ...update, clusterId, id }, update, select: { id: true } });
      }
      await tx.incident.updateMany({ where: { clusterId, endedAt: null }, data: { observedThrough } });
    });
  }

  /** Newest first. */
  async list(clusterId: number, search: IncidentSearch): Promise<StoredIncident[]> {
    const { state, namespaces, from, to, beforeId, limit } = search;
    const conditions = [
      { clusterId, id: { lt: beforeId } },
      state ? { endedAt: state === 'open' ? null : { not: null } } : {},
      namespaces?.length ? { namespaces: { hasSome: await this.#storedAmong(clusterId, namespaces) } } : {},
      from === undefined ? {} : { OR: [{ endedAt: null }, { endedAt: { gt: new Date(from) } }] },
      to === undefined ? {} : { startedAt: { lte: new Date(to) } },
    ];
    const rows = await this.prisma.incident.findMany({
      where: { AND: conditions },
      orderBy: { id: 'desc' },
      take: limit,
    });
    return rows.map(storedOf);
  }

  async get(clusterId: number, id: string): Promise<StoredIncident | undefined> {
    const row = await this.prisma.incident.findUnique({ where: { clusterId_id: { clusterId, id } } });
    return row ? storedOf(row) : undefined;
  }

  /** One that is open stays, however old. */
  prune(lease: Lease, beforeMs: number): Promise<void> {
    return fenced(this.prisma, lease, async (tx) => {
      await tx.incident.deleteMany({ where: { clusterId: lease.clusterId, endedAt: { lt: new Date(beforeMs) } } });
    });
  }

  async #storedAmong(clusterId: number, lists: NamespaceLists): Promise<string[]> {
    const rows = await this.prisma.$queryRaw<{ name: string }[]>`
      SELECT DISTINCT name FROM incident_records, unnest(namespaces) AS name
      WHERE cluster_id = ${clusterId} AND ${inNamespaces(Prisma.sql`name`, lists)}`;
    return rows.map(({ name }) => name);
  }
}
