import { flawsOf } from '../flaws';
import { faultOf } from '../placement-rules';
import type { Rule } from '../rule';

export const ineffectiveRule: Rule = {
  name: 'ineffective-rule',
  readsOthers: true,
  workload(facts, { view }) {
    const flaws = facts.desiredReplicas === 0 || !facts.mayHaveRules ? [] : flawsOf(view, facts);
    if (flaws.length === 0) return undefined;
    return {
      severity: 'info',
      summary: flaws.map(({ message }) => message).join(' '),
      evidence: { faults: flaws.map(({ rule, fault }) => faultOf(rule, fault)) },
    };
  },
};
