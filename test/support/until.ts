import { setTimeout as sleep } from 'node:timers/promises';

type Truthy<T> = Exclude<T, false | 0 | '' | null | undefined>;

export interface Timeouts {
  timeoutMs?: number;
  everyMs?: number;
  /** Ends the wait at once, with the signal's reason, when there is no point in going on. */
  signal?: AbortSignal;
}

/** Polls until `probe` gives something truthy, and returns that. A probe that throws is tried again. */
export async function until<T>(
  what: string,
  probe: () => T | Promise<T>,
  { timeoutMs = 120_000, everyMs = 100, signal }: Timeouts = {},
): Promise<Truthy<T>> {
  const deadline = Date.now() + timeoutMs;
  const overdue = AbortSignal.timeout(timeoutMs + 5000);
  // A probe that never answers must not turn a named timeout into an anonymous one.
  const hung = new Promise<undefined>((resolve) => overdue.addEventListener('abort', () => resolve(undefined)));
  let lastError: unknown;
  do {
    signal?.throwIfAborted();
    try {
      const found = await Promise.race([probe(), hung]);
      if (found) return found as Truthy<T>;
      lastError = undefined;
    } catch (error) {
      lastError = error;
    }
    await sleep(everyMs);
  } while (Date.now() < deadline);
  const detail = lastError instanceof Error ? `: ${lastError.message}` : '';
  throw new Error(`Waited ${timeoutMs / 1000} s in vain for ${what}${detail}`, { cause: lastError });
}
