import type {
  AlertChanges,
  AlertRecord,
  AlertStore,
  Attempt,
  Message,
  QueuedMessage,
  SilenceRecord,
} from '@bayplan/alerts';
import { workloadKey } from '@bayplan/cluster';
import type { Delivery, PrismaClient } from '../generated/prisma/client';
import { fenced, type Lease, type Transaction } from '../leases/fence';
import { alertOf, silenceOf, stamp } from './rows';

const givenUp = (error: string) => ({ state: 'failed', body: '', error });

async function saveAlerts(tx: Transaction, clusterId: number, alerts: readonly AlertRecord[]): Promise<void> {
  const column = (of: (alert: AlertRecord) => string | null) => alerts.map(of);
  await tx.$executeRaw`
    INSERT INTO alerts (cluster_id, id, finding, rule, severity, namespace, workload,
                        started_at, fired_at, resolved_at, record)
    SELECT ${clusterId}::int, * FROM unnest(
      ${column(({ id }) => id)}::text[],
      ${column(({ finding }) => finding.id)}::text[],
      ${column(({ finding }) => finding.rule)}::text[],
      ${column(({ severity }) => severity)}::text[],
      ${column(({ finding }) => finding.namespace)}::text[],
      ${column(({ finding }) => finding.workload && workloadKey(finding.workload))}::text[],
      ${column(({ startedAt }) => stamp(startedAt))}::text[]::timestamp[],
      ${column(({ firedAt }) => stamp(firedAt))}::text[]::timestamp[],
      ${column(({ resolvedAt }) => stamp(resolvedAt))}::text[]::timestamp[],
      ${column((alert) => JSON.stringify(alert))}::text[])
    ON CONFLICT (cluster_id, id) DO UPDATE
      SET severity = excluded.severity, fired_at = excluded.fired_at, resolved_at = excluded.resolved_at,
          record = excluded.record`;
}

async function enqueue(tx: Transaction, clusterId: number, { messages, mostQueued }: AlertChanges): Promise<void> {
  const last = (await tx.delivery.aggregate({ where: { clusterId }, _max: { position: true } }))._max.position ?? 0;
  const data = messages.map((message, i) => ({
    ...message,
    clusterId,
    position: last + 1 + i,
    alertIds: [...message.alertIds],
    state: 'queued',
    attempts: 0,
    createdAt: new Date(message.createdAt),
  }));
  await tx.delivery.createMany({ data, skipDuplicates: true });
  for (const receiver of new Set(messages.map((message) => message.receiver))) {
    const where = { clusterId, receiver, state: 'queued' };
    const excess = await tx.delivery.findFirst({
      where,
      orderBy: { position: 'desc' },
      skip: mostQueued,
      select: { position: true },
    });
    if (!excess) continue;
    await tx.delivery.updateMany({
      where: { ...where, position: { lte: excess.position } },
      data: givenUp('Dropped, to make room for later messages'),
    });
  }
}

/** Absence of a record proves nothing, since retention may have taken it: only failures do. */
async function isUnheard(tx: Transaction, { clusterId, receiver, type, alertIds }: Delivery): Promise<boolean> {
  if (type !== 'resolved') return false;
  const told = (state: string) => ({ clusterId, receiver, type: 'firing', state, alertIds: { hasSome: alertIds } });
  const failures = await tx.delivery.findMany({ where: told('failed'), select: { alertIds: true } });
  const failed = new Set(failures.flatMap((failure) => failure.alertIds));
  return alertIds.every((id) => failed.has(id)) && (await tx.delivery.count({ where: told('delivered') })) === 0;
}

/** What the collector of a cluster reads and writes. */
export class PrismaAlertStore implements AlertStore {
  constructor(private readonly prisma: PrismaClient) {}

  resume(lease: Lease, receivers: readonly { name: string; type: string }[]): Promise<AlertRecord[]> {
    const { clusterId } = lease;
    return fenced(this.prisma, lease, async (tx) => {
      const configured = receivers.map(({ name, type }) => ({ receiver: name, receiverType: type }));
      await tx.delivery.updateMany({
        where: { clusterId, state: 'queued', NOT: configured },
        data: givenUp('The receiver was taken out of the configuration'),
      });
      return (await tx.alert.findMany({ where: { clusterId, resolvedAt: null }, select: { record: true } })).map(
        alertOf,
      );
    });
  }

  commit(lease: Lease, changes: AlertChanges): Promise<void> {
    const { clusterId } = lease;
    const { saved, removedIds, messages } = changes;
    return fenced(this.prisma, lease, async (tx) => {
      if (saved.length > 0) await saveAlerts(tx, clusterId, saved);
      if (removedIds.length > 0) {
        await tx.$executeRaw`DELETE FROM alerts WHERE cluster_id = ${clusterId} AND id = ANY (${[...removedIds]}::text[])`;
      }
      if (messages.length > 0) await enqueue(tx, clusterId, changes);
    });
  }

  /** Fenced though it only reads, so that a process that has lost the lease sends nothing more. */
  nextMessage(lease: Lease, receiver: string): Promise<QueuedMessage | undefined> {
    return fenced(this.prisma, lease, async (tx) => {
      const where = { clusterId: lease.clusterId, receiver, state: 'queued' };
      const row = await tx.delivery.findFirst({ where, orderBy: { position: 'asc' } });
      if (!row) return undefined;
      const { id, alertIds, body, attempts } = row;
      const kinds = { type: row.type, receiverType: row.receiverType } as Pick<Message, 'type' | 'receiverType'>;
      const unheard = await isUnheard(tx, row);
      return { id, receiver, ...kinds, alertIds, body, attempts, createdAt: row.createdAt.getTime(), unheard };
    });
  }

  recordAttempt(lease: Lease, { messageId, state, attempts, time, error }: Attempt): Promise<void> {
    const isQueued = state === 'queued';
    return fenced(this.prisma, lease, async (tx) => {
      await tx.delivery.updateMany({
        // One that was dropped during the attempt has no body to try again with.
        where: { id: messageId, clusterId: lease.clusterId, ...(isQueued && { state }) },
        data: { state, attempts, error: error ?? null, lastAttemptAt: new Date(time), ...(!isQueued && { body: '' }) },
      });
    });
  }

  async silences(clusterId: number, endingAfter: number): Promise<SilenceRecord[]> {
    return (await this.prisma.silence.findMany({ where: { clusterId, endsAt: { gt: new Date(endingAfter) } } })).map(
      silenceOf,
    );
  }

  /** What is open or queued stays, however old. */
  prune(lease: Lease, beforeMs: number): Promise<void> {
    const [{ clusterId }, old] = [lease, { lt: new Date(beforeMs) }];
    return fenced(this.prisma, lease, async (tx) => {
      await tx.alert.deleteMany({ where: { clusterId, resolvedAt: old } });
      await tx.delivery.deleteMany({ where: { clusterId, state: { not: 'queued' }, createdAt: old } });
      await tx.silence.deleteMany({ where: { clusterId, endsAt: old } });
    });
  }
}
