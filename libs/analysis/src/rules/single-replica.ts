import { noCauses } from '../causes';
import { addReplica, tried } from '../fixes';
import { siblingsOf } from '../spread';
import type { Rule } from './rule';

export const singleReplica: Rule = {
  name: 'single-replica',
  headline: ['has a single replica', 'have a single replica'],
  isHygiene: true,
  traits: ['exposure'],
  reads: ['others'],
  holds: [],
  workload(facts, { view }) {
    if (facts.wantedReplicas !== 1) return undefined;
    const { placement, pods, desiredReplicas } = facts;
    if (!placement.hasSpread || pods.length === 0) return undefined;
    if (facts.isPlaceholder || siblingsOf(view, facts).length > 0) return undefined;
    return {
      severity: 'info',
      summary: 'It has a single replica, so losing or draining one node interrupts it.',
      evidence: { replicas: placement.replicas.length, desiredReplicas },
    };
  },
  causes: noCauses,
  fixes: tried(addReplica, {
    title: 'Run a second replica, if the application allows it',
    why: 'It needs a node of its own, storage of its own, and minReplicas of 2 in any autoscaler.',
  }),
};
