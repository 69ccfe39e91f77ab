import type { QueuedMessage } from '../store';
import type { Outcome } from './post';

const FIRST_DELAY_MS = 1000;
const LONGEST_DELAY_MS = 60_000;
const LONGEST_RETRY_AFTER_MS = 3_600_000;
const BRIEF_ATTEMPTS = 4;
const GIVE_UP_AFTER_MS = 24 * 3_600_000;

export type Sequel =
  | { readonly state: 'delivered' }
  | { readonly state: 'queued'; readonly error: string; readonly delayMs: number }
  | { readonly state: 'failed'; readonly error: string };

export const backoffMs = (failures: number): number => Math.min(FIRST_DELAY_MS * 2 ** (failures - 1), LONGEST_DELAY_MS);

/** What becomes of a message after an attempt, which its `attempts` do not count yet. */
export function sequelOf(
  message: Pick<QueuedMessage, 'attempts' | 'createdAt'>,
  outcome: Outcome,
  now: number,
): Sequel {
  if (outcome.result === 'delivered') return { state: 'delivered' };
  const { result, error, retryAfterMs = 0 } = outcome;
  const attempts = message.attempts + 1;
  if (result === 'refused' || result === 'gone') return { state: 'failed', error };
  if (result === 'retry-briefly' && attempts >= BRIEF_ATTEMPTS) return { state: 'failed', error };
  if (now - message.createdAt >= GIVE_UP_AFTER_MS) return { state: 'failed', error: `${error}; given up after a day` };
  const delayMs = Math.max(backoffMs(attempts), Math.min(retryAfterMs, LONGEST_RETRY_AFTER_MS));
  return { state: 'queued', error, delayMs };
}
