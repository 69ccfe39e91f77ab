import type { Pod } from '@bayplan/api/inventory';

export function standingOf({ phase, ready, terminating, schedulerMessage }: Pod): {
  label: string;
  tone?: 'good' | 'warning';
} {
  if (terminating) return { label: 'Terminating' };
  if (phase === 'Running') return ready ? { label: phase, tone: 'good' } : { label: 'Not ready', tone: 'warning' };
  return { label: phase, tone: schedulerMessage || phase === 'Failed' ? 'warning' : undefined };
}
