import type { SilenceRecord } from '@bayplan/alerts';
import type { PrismaClient } from '../generated/prisma/client';
import { silenceOf } from './rows';

/** Silences are people's words and not observations, so a standby may write them too. */
export class SilenceStore {
  constructor(private readonly prisma: PrismaClient) {}

  async add(clusterId: number, { match, startsAt, endsAt, ...rest }: SilenceRecord): Promise<void> {
    const times = { startsAt: new Date(startsAt), endsAt: new Date(endsAt) };
    await this.prisma.silence.create({ data: { ...rest, clusterId, match: JSON.stringify(match), ...times } });
  }

  /** Newest first. */
  async list(clusterId: number, limit: number, beforeId?: string): Promise<SilenceRecord[]> {
    const where = { clusterId, id: { lt: beforeId } };
    return (await this.prisma.silence.findMany({ where, orderBy: { id: 'desc' }, take: limit })).map(silenceOf);
  }

  /** Undefined where there is none. It is kept, as a record of why nobody was told. */
  async expire(clusterId: number, id: string, now: number): Promise<SilenceRecord | undefined> {
    const endsAt = new Date(now);
    await this.prisma.silence.updateMany({ where: { clusterId, id, endsAt: { gt: endsAt } }, data: { endsAt } });
    return this.get(clusterId, id);
  }

  async get(clusterId: number, id: string): Promise<SilenceRecord | undefined> {
    const row = await this.prisma.silence.findFirst({ where: { clusterId, id } });
    return row ? silenceOf(row) : undefined;
  }
}
