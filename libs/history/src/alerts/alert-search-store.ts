import type { AlertRecord, Message } from '@bayplan/alerts';
import { namesIn, namespacesFrom, type NamespaceLists } from '@bayplan/common';
import { inNamespaces } from '../database/in-namespaces';
import { Prisma, type PrismaClient } from '../generated/prisma/client';
import { alertOf, timestampText } from './rows';

interface AlertSearch {
  readonly state?: 'pending' | 'firing' | 'resolved' | 'open';
  readonly severities?: string[];
  readonly finding?: string;
  readonly rule?: string;
  readonly namespaces?: NamespaceLists;
  readonly workload?: string;
  readonly from?: number;
  readonly to?: number;
  readonly beforeId?: string;
  readonly limit: number;
}

export interface StoredDelivery extends Pick<Message, 'id' | 'receiver' | 'type' | 'state' | 'attempts'> {
  readonly error: string | null;
  readonly createdAt: Date;
  readonly lastAttemptAt: Date | null;
}

interface ReceiverRecord {
  readonly receiver: string;
  readonly queued: number;
  readonly failed: number;
  readonly lastDeliveredAt: Date | null;
  /** Of a message that still waits, or else of the latest attempt. */
  readonly error: string | null;
}

const STATES: Record<NonNullable<AlertSearch['state']>, Prisma.AlertWhereInput> = {
  pending: { firedAt: null },
  firing: { firedAt: { not: null }, resolvedAt: null },
  resolved: { resolvedAt: { not: null } },
  open: { resolvedAt: null },
};

const MAX_DELIVERIES = 100;

/** What the API reads of alerts, on a standby too. */
export class AlertSearchStore {
  constructor(private readonly prisma: PrismaClient) {}

  /** Newest first. */
  async list(clusterId: number, search: AlertSearch): Promise<AlertRecord[]> {
    const { state, severities, finding, rule, namespaces, workload, from, to, beforeId, limit } = search;
    const conditions = [
      { clusterId, finding, rule, workload, id: { lt: beforeId } },
      namespaces?.length ? { namespace: { in: await this.#storedAmong(clusterId, namespaces) } } : {},
      severities
        ? { OR: [{ latestSeverity: { in: severities } }, { latestSeverity: null, severity: { in: severities } }] }
        : {},
      state ? STATES[state] : {},
      from === undefined ? {} : { OR: [{ resolvedAt: null }, { resolvedAt: { gt: new Date(from) } }] },
      to === undefined ? {} : { startedAt: { lte: new Date(to) } },
    ];
    const where = { AND: conditions };
    return (
      await this.prisma.alert.findMany({ where, orderBy: { id: 'desc' }, take: limit, select: { record: true } })
    ).map(alertOf);
  }

  async get(clusterId: number, id: string): Promise<{ alert: AlertRecord; deliveries: StoredDelivery[] } | undefined> {
    const row = await this.prisma.alert.findUnique({ where: { clusterId_id: { clusterId, id } } });
    if (!row) return undefined;
    const deliveries = await this.prisma.delivery.findMany({
      where: { clusterId, alertIds: { has: id }, state: { not: 'skipped' } },
      orderBy: { position: 'desc' },
      take: MAX_DELIVERIES,
      omit: { alertIds: true, severities: true },
    });
    return { alert: alertOf(row), deliveries: deliveries.reverse() as StoredDelivery[] };
  }

  /** Those that are pending or firing. */
  async open(clusterId: number): Promise<AlertRecord[]> {
    return (await this.prisma.alert.findMany({ where: { clusterId, ...STATES.open }, select: { record: true } })).map(
      alertOf,
    );
  }

  /** For each bucket of the time in which alerts fired, how many did, and the worst of them. Oldest first. */
  async marks(
    clusterId: number,
    from: number,
    to: number,
    buckets: number,
    namespaces?: NamespaceLists,
  ): Promise<{ count: number; worst: AlertRecord }[]> {
    const rows = await this.prisma.$queryRaw<{ count: number; record: string }[]>`
      WITH fired AS (
        SELECT id, severity, fired_at, least(${buckets}::int - 1, floor(
          extract(epoch FROM fired_at - ${timestampText(from)}::text::timestamp) * 1000 / ${(to - from) / buckets}::float8)) AS bucket
        FROM alerts
        WHERE cluster_id = ${clusterId} AND ${inNamespaces(Prisma.sql`namespace`, namespaces)}
          AND fired_at BETWEEN ${timestampText(from)}::text::timestamp AND ${timestampText(to)}::text::timestamp
      ), worst AS (
        SELECT DISTINCT ON (bucket) bucket, id, (count(*) OVER (PARTITION BY bucket))::int AS count FROM fired
        ORDER BY bucket, array_position(ARRAY['critical', 'warning', 'info'], severity), fired_at, id
      )
      SELECT count, record FROM worst JOIN alerts ON cluster_id = ${clusterId} AND alerts.id = worst.id ORDER BY bucket`;
    return rows.map((row) => ({ count: row.count, worst: alertOf(row) }));
  }

  /** Those that have had any message. */
  receivers(clusterId: number): Promise<ReceiverRecord[]> {
    return this.prisma.$queryRaw`
      SELECT receiver,
             (count(*) FILTER (WHERE state = 'queued'))::int AS queued,
             (count(*) FILTER (WHERE state = 'failed'))::int AS failed,
             max(last_attempt_at) FILTER (WHERE state = 'delivered') AS "lastDeliveredAt",
             (array_agg(error ORDER BY state = 'queued' DESC, last_attempt_at DESC, position DESC)
               FILTER (WHERE attempts > 0))[1] AS error
      FROM deliveries WHERE cluster_id = ${clusterId} GROUP BY receiver`;
  }

  async #storedAmong(clusterId: number, lists: NamespaceLists): Promise<string[]> {
    const named = namesIn(namespacesFrom(lists));
    if (named) return named;
    const rows = await this.prisma.$queryRaw<{ namespace: string }[]>`
      SELECT DISTINCT namespace FROM alerts WHERE cluster_id = ${clusterId} AND ${inNamespaces(Prisma.sql`namespace`, lists)}`;
    return rows.map(({ namespace }) => namespace);
  }
}
