import { nearLimitRisk } from '../../usage/risks';
import { worstMemoryRisk } from '../memory-use';
import type { Rule } from '../rule';

export const memoryNearLimit: Rule = {
  name: 'memory-near-limit',
  readsUsage: true,
  workload(facts, context) {
    const risk = worstMemoryRisk(facts, context, nearLimitRisk);
    return risk && { severity: 'info', summary: `${risk.message} It is killed if it needs more than the limit.` };
  },
};
