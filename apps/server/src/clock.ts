/** While it is ahead of the system's clock, it runs at this share of the true rate, so that the two meet again. */
const CATCH_UP_RATE = 0.5;

let latest = Date.now();
let readAt = performance.now();

/**
 * The time for all that is recorded or compared with a record. It is the system's, except that it neither goes back nor
 * stands still where that steps back: changes would share one instant, and no alert would come due.
 */
export function steadyNow(): number {
  const reading = performance.now();
  latest = Math.max(Date.now(), latest + (reading - readAt) * CATCH_UP_RATE);
  readAt = reading;
  return Math.floor(latest);
}

/** What to add to a time that was just read from the system's clock. */
export const clockLeadMs = (): number => Math.max(0, steadyNow() - Date.now());
