/** Resolves after that time, or as soon as the signal aborts. */
export function pause(ms: number, signal?: AbortSignal): Promise<void> {
  return new Promise((resolve) => {
    const end = () => {
      clearTimeout(timer);
      signal?.removeEventListener('abort', end);
      resolve();
    };
    const timer = setTimeout(end, signal?.aborted ? 0 : Math.max(ms, 0));
    signal?.addEventListener('abort', end);
  });
}

/** How long to wait after so many failures in a row: it doubles with each. */
export const backoffMs = (failures: number, firstMs: number, maxMs: number): number =>
  Math.min(maxMs, firstMs * 2 ** (failures - 1));

/** The same, shortened by up to a quarter at random, so that many clients do not return together. */
export const jitteredBackoffMs = (failures: number, firstMs: number, maxMs: number): number =>
  backoffMs(failures, firstMs, maxMs) * (0.75 + Math.random() / 4);

/** Rejects as soon as the signal aborts. What was awaited goes on. */
export function unlessAborted<T>(result: Promise<T>, signal?: AbortSignal, onAbort?: () => void): Promise<T> {
  return new Promise((resolve, reject) => {
    const leave = () => {
      onAbort?.();
      reject(signal?.reason);
    };
    if (signal?.aborted) leave();
    else signal?.addEventListener('abort', leave, { once: true });
    void result.then(resolve, reject).finally(() => signal?.removeEventListener('abort', leave));
  });
}
