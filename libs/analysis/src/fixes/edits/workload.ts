// Edits that leave the pods as they are.
import { rollingLimits } from '../../disruption';
import type { Case } from '../case';
import type { Edit } from '../draft';

/** An old pod leaves before its successor comes, which frees both its room and its domain. */
export function replaceInPlace({ facts: { controller } }: Case): Edit {
  const limits = controller?.kind === 'Deployment' ? rollingLimits(controller) : undefined;
  return {
    title: 'let a rollout remove an old pod before it adds a new one',
    apply(draft) {
      if (!limits || !draft.strategy || (limits.maxSurge === 0 && limits.maxUnavailable > 0)) return draft;
      const maxUnavailable = limits.maxUnavailable > 0 ? draft.strategy.maxUnavailable : 1;
      return { ...draft, strategy: { ...draft.strategy, maxSurge: 0, maxUnavailable } };
    },
  };
}

export const addReplica = ({ facts }: Case): Edit => ({
  title: `run ${(facts.desiredReplicas ?? 0) + 1} replicas`,
  cost: 'It takes the room of one more pod, and the application must allow one more copy to run.',
  apply: (draft) => ({ ...draft, replicas: (draft.replicas ?? 0) + 1 }),
});
