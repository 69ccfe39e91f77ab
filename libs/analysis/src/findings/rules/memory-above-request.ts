import { aboveRequestRisk } from '../../usage/risks';
import { worstMemoryRisk } from '../memory-use';
import type { Rule } from '../rule';

export const memoryAboveRequest: Rule = {
  name: 'memory-above-request',
  readsUsage: true,
  workload(facts, context) {
    if (facts.placement.revision?.spec.podRequests?.['memory']) return undefined;
    // A container with no request at all is reported as missing one.
    const risk = worstMemoryRisk(facts, context, (container, peak) =>
      container.requests['memory'] ? aboveRequestRisk(container, peak) : undefined,
    );
    const consequence = 'Pods above their request are evicted first when a node runs short.';
    return risk && { severity: 'info', summary: `${risk.message} ${consequence}` };
  },
};
