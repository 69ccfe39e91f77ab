import { isActive } from '@bayplan/cluster';
import type { Rule } from '../rule';

export const singleReplica: Rule = {
  name: 'single-replica',
  workload({ placement, pods, desiredReplicas }) {
    const wanted = desiredReplicas ?? pods.filter(isActive).length;
    if (!placement.hasSpread || wanted !== 1 || pods.length === 0) return undefined;
    return {
      severity: 'info',
      summary: 'It has a single replica, so losing or draining one node interrupts it.',
      evidence: { replicas: placement.replicas.length, desiredReplicas },
    };
  },
};
