import { SilenceError } from './faults';

const CHECKS = 16;

/**
 * Fires when a count of bytes has stood still for some time. It counts checks and not the clock, so that time in which
 * this process was busy or frozen, and read nothing, is not held against the server.
 */
export class SilenceTimer {
  readonly #timer: NodeJS.Timeout;

  constructor(silenceMs: number, bytesRead: () => number, onSilence: (error: SilenceError) => void) {
    let [lastBytes, quietChecks] = [0, 0];
    this.#timer = setInterval(() => {
      const bytes = bytesRead();
      quietChecks = bytes === lastBytes ? quietChecks + 1 : 0;
      lastBytes = bytes;
      if (quietChecks >= CHECKS) onSilence(new SilenceError(silenceMs));
    }, silenceMs / CHECKS);
  }

  stop(): void {
    clearInterval(this.#timer);
  }
}
