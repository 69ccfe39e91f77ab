import type { Simulation } from '@bayplan/api/simulation';

export type SimulatedPod = Simulation['pods'][number];

interface Wording {
  readonly label: string;
  readonly tone?: 'critical' | 'warning' | 'good';
}

// Both are in order, worst first.

export const VERDICTS: Record<Simulation['verdict'], Wording> = {
  outage: { label: 'Outage', tone: 'critical' },
  blocked: { label: 'Blocked', tone: 'warning' },
  degraded: { label: 'Degraded', tone: 'warning' },
  interrupted: { label: 'Interrupted', tone: 'warning' },
  unharmed: { label: 'Unharmed', tone: 'good' },
};

export const OUTCOMES: Record<SimulatedPod['outcome'], Wording> = {
  stranded: { label: 'Stranded', tone: 'critical' },
  blocked: { label: 'Blocked', tone: 'warning' },
  waiting: { label: 'Waiting', tone: 'warning' },
  unknown: { label: 'Not known' },
  placed: { label: 'Placed' },
  removed: { label: 'Removed' },
};

/** The pods of one workload that meet the same end for the same reason. */
export function groupAlike(pods: readonly SimulatedPod[]): { key: string; pod: SimulatedPod; count: number }[] {
  const groups = new Map<string, { key: string; pod: SimulatedPod; count: number }>();
  for (const pod of pods) {
    const key = JSON.stringify([pod.workload ?? [pod.namespace, pod.name], pod.outcome, pod.reason]);
    const group = groups.get(key) ?? { key, pod, count: 0 };
    group.count++;
    groups.set(key, group);
  }
  return [...groups.values()];
}
