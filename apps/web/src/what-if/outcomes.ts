import type { Simulation } from '@bayplan/api/simulation';
import type { ShownOutcome } from '@bayplan/api/simulation-digest';
import { sumOf } from '@bayplan/common';

export type SimulatedPod = Simulation['pods'][number];

interface Wording {
  readonly label: string;
  readonly tone?: 'critical' | 'warning' | 'good';
}

// Both are in order, worst first.

export const VERDICTS: Record<Simulation['verdict'], Wording> = {
  outage: { label: 'Outage', tone: 'critical' },
  unknown: { label: 'Unknown', tone: 'warning' },
  blocked: { label: 'Blocked', tone: 'warning' },
  degraded: { label: 'Degraded', tone: 'warning' },
  interrupted: { label: 'Interrupted', tone: 'warning' },
  unharmed: { label: 'Unharmed', tone: 'good' },
};

export const OUTCOMES: Record<ShownOutcome, Wording> = {
  stranded: { label: 'Stranded', tone: 'critical' },
  blocked: { label: 'Blocked', tone: 'warning' },
  waiting: { label: 'Waiting', tone: 'warning' },
  lost: { label: 'Lost', tone: 'warning' },
  failed: { label: 'Fails its Job', tone: 'warning' },
  unknown: { label: 'Unknown', tone: 'warning' },
  placed: { label: 'Placed' },
  removed: { label: 'Removed' },
  replaced: { label: 'Replaced' },
};

/** Of the whole answer, also where it is abridged. */
export const sizeOf = ({ pods, workloads, abridged }: Simulation) => ({
  pods: abridged ? sumOf(Object.values(abridged.outcomes), ({ count }) => count) : pods.length,
  workloads: abridged?.workloads.all ?? workloads.length,
});
