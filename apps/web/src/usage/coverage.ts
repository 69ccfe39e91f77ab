import type { UsageBasis } from '@bayplan/api/capacity';

/** How long there are readings for. Null for a single reading. */
export const coveredMsOf = (coverage: number | null, { from, to }: UsageBasis): number | null =>
  coverage === null || !from || !to ? null : coverage * (Date.parse(to) - Date.parse(from));
