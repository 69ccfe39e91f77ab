import { Cron } from 'croner';
import { z } from 'zod';

/** The first time after that one. Undefined for a schedule that never comes, such as 30 February. */
export const nextDigestAt = ({ schedule, timezone }: DigestConfig, after: number): number | undefined =>
  new Cron(schedule, { timezone, mode: '5-part' }).nextRun(new Date(after))?.getTime();

function comesRound(schedule: string, timezone: string): boolean {
  try {
    return nextDigestAt({ schedule, timezone }, Date.now()) !== undefined;
  } catch {
    return false;
  }
}

const MONDAYS = '0 9 * * mon';

export const digestConfigSchema = z.strictObject(
  {
    schedule: z
      .string({ error: `Expected a cron schedule in quotes, such as '${MONDAYS}'` })
      .trim()
      // With a * for the minute, sixty would be sent in an hour.
      .refine(
        (schedule) => /^\d\d?\s/.test(schedule) && comesRound(schedule, 'UTC'),
        `Expected a cron schedule of five fields that begins with one minute, such as '${MONDAYS}'`,
      )
      .default(MONDAYS),
    timezone: z
      .string()
      .refine((zone) => zone !== '' && comesRound(MONDAYS, zone), 'Expected a time zone such as Europe/Berlin')
      .default('UTC'),
  },
  {
    error: ({ code }) =>
      code === 'invalid_type' ? 'Expected a schedule and a timezone, or {} for Mondays at 09:00 UTC' : undefined,
  },
);

export interface DigestConfig {
  readonly schedule: string;
  readonly timezone: string;
}
