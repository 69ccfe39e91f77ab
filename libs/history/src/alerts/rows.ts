import type { AlertRecord, SilenceRecord } from '@bayplan/alerts';
import type { Silence } from '../generated/prisma/client';

/** As text for a `timestamp[]` parameter, which both drivers pass on unchanged. */
export const stamp = (time: number | undefined): string | null =>
  time === undefined ? null : new Date(time).toISOString();

export const alertOf = ({ record }: { record: string }): AlertRecord => JSON.parse(record) as AlertRecord;

export const silenceOf = ({ id, match, comment, createdBy, startsAt, endsAt }: Silence): SilenceRecord => ({
  id,
  match: JSON.parse(match) as SilenceRecord['match'],
  comment,
  createdBy,
  startsAt: startsAt.getTime(),
  endsAt: endsAt.getTime(),
});
