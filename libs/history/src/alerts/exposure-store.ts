import type { ExposureSpan, ExposureStore, ObservedSpan } from '@bayplan/alerts';
import type { NamespaceLists } from '@bayplan/common';
import { inNamespaces } from '../database/in-namespaces';
import { Prisma, type PrismaClient } from '../generated/prisma/client';
import { fenced, type Lease } from '../leases/fence';
import { timestampText } from './rows';

interface ExposureSearch {
  readonly from: number;
  readonly to: number;
  readonly namespaces?: NamespaceLists;
  readonly workload?: string;
}

export interface ExposureTotal extends Pick<ExposureSpan, 'workload' | 'risk'> {
  readonly exposedMs: number;
  /** It held at the last instant that was observed in the period. */
  readonly isLatest: boolean;
}

const millis = (interval: Prisma.Sql) => Prisma.sql`coalesce(extract(epoch FROM sum(${interval})) * 1000, 0)::float8`;

export class PrismaExposureStore implements ExposureStore {
  constructor(private readonly prisma: PrismaClient) {}

  async openSpans({ clusterId }: Lease): Promise<ExposureSpan[]> {
    const rows = await this.prisma.exposureSpan.findMany({ where: { clusterId, endedAt: null } });
    return rows.map((row) => ({
      workload: row.workload,
      risk: row.risk as ExposureSpan['risk'],
      startedAt: row.startedAt.getTime(),
    }));
  }

  save(lease: Lease, spans: readonly ExposureSpan[], observed: readonly ObservedSpan[]): Promise<void> {
    return fenced(this.prisma, lease, async (tx) => {
      if (spans.length > 0) {
        await tx.$executeRaw`
          INSERT INTO exposure_spans (cluster_id, workload, risk, started_at, ended_at)
          SELECT ${lease.clusterId}::int, * FROM unnest(
            ${spans.map(({ workload }) => workload)}::text[],
            ${spans.map(({ risk }) => risk)}::text[],
            ${spans.map(({ startedAt }) => timestampText(startedAt))}::text[]::timestamp[],
            ${spans.map(({ endedAt }) => timestampText(endedAt))}::text[]::timestamp[])
          ON CONFLICT (cluster_id, workload, started_at) DO UPDATE SET risk = excluded.risk, ended_at = excluded.ended_at`;
      }
      for (const { startedAt, through } of observed) {
        await tx.$executeRaw`
          INSERT INTO observed_spans (cluster_id, started_at, through)
          VALUES (${lease.clusterId}, ${timestampText(startedAt)}::text::timestamp, ${timestampText(through)}::text::timestamp)
          ON CONFLICT (cluster_id, started_at) DO UPDATE SET through = excluded.through`;
      }
    });
  }

  async totals(clusterId: number, search: ExposureSearch): Promise<{ observedMs: number; totals: ExposureTotal[] }> {
    const { namespaces, workload } = search;
    const [from, to] = [search.from, search.to].map((time) => Prisma.sql`${timestampText(time)}::text::timestamp`);
    // Merged, since the spans of two processes may overlap by as much as their clocks differ.
    const seen = Prisma.sql`
      clipped AS (
        SELECT greatest(started_at, known_from, ${from}, max(through) OVER earlier) AS since, least(through, ${to}) AS through
        FROM observed_spans WHERE cluster_id = ${clusterId} AND through > ${from} AND started_at < ${to}
        WINDOW earlier AS (ORDER BY started_at ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING)
      ), seen AS (SELECT * FROM clipped WHERE through > since)`;
    const [observed] = await this.prisma.$queryRaw<{ ms: number }[]>`
      WITH ${seen} SELECT ${millis(Prisma.sql`through - since`)} AS ms FROM seen`;
    const totals = await this.prisma.$queryRaw<ExposureTotal[]>`
      WITH ${seen}
      SELECT workload, risk,
             ${millis(Prisma.sql`least(ended_at, through) - greatest(started_at, since)`)} AS "exposedMs",
             bool_or(least(ended_at, through) = (SELECT max(through) FROM seen)) AS "isLatest"
      FROM exposure_spans JOIN seen ON started_at < through AND (ended_at IS NULL OR ended_at > greatest(started_at, since))
      WHERE cluster_id = ${clusterId} AND (ended_at IS NULL OR ended_at > ${from})
        AND ${inNamespaces(Prisma.sql`split_part(workload, '/', 1)`, namespaces)}
        ${workload === undefined ? Prisma.empty : Prisma.sql`AND workload = ${workload}`}
      GROUP BY workload, risk`;
    return { observedMs: observed?.ms ?? 0, totals };
  }

  /** The time before is no longer known, and so no longer counts as observed. */
  prune(lease: Lease, beforeMs: number): Promise<void> {
    const [{ clusterId }, before] = [lease, new Date(beforeMs)];
    return fenced(this.prisma, lease, async (tx) => {
      await tx.exposureSpan.deleteMany({ where: { clusterId, endedAt: { lt: before } } });
      await tx.observedSpan.deleteMany({ where: { clusterId, through: { lte: before } } });
      await tx.observedSpan.updateMany({
        where: { clusterId, startedAt: { lt: before } },
        data: { knownFrom: before },
      });
    });
  }
}
