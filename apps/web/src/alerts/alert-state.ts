import type { Alert, Hold } from '@bayplan/api/alerts';

export const HOLD_REASONS: Record<Hold, string> = {
  rollout: 'a rollout is under way',
  'short-of-replicas': 'the workload is short of replicas',
  'nodes-ineligible': 'nodes that it could use are unavailable',
};

/** The API gives an alert as it is now. Its times say what it was at an earlier instant. */
export function stateAt({ state, firedAt, resolvedAt }: Alert, at: string | undefined): Alert['state'] {
  if (!at) return state;
  const passed = (time: string | null) => time !== null && Date.parse(time) <= Date.parse(at);
  return passed(resolvedAt) ? 'resolved' : passed(firedAt) ? 'firing' : 'pending';
}
