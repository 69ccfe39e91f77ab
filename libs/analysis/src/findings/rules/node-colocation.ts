import { BY_NODE } from '../../spread';
import { crowdingOf } from '../crowding';
import type { Rule } from '../rule';

const SEVERITY = { all: 'critical', most: 'warning', some: 'info', confined: 'info' } as const;

export const nodeColocation: Rule = {
  name: 'node-colocation',
  workload(facts) {
    // The usual case, and much cheaper to see this way.
    if (facts.nodeCount === facts.placement.replicas.length) return undefined;
    const crowding = crowdingOf(facts, BY_NODE);
    return crowding && { ...crowding, severity: SEVERITY[crowding.extent] };
  },
};
