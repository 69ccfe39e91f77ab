import { isSpot } from '@bayplan/cluster';
import { namesOf } from '../finding';
import { agree, someOf } from '../phrases';
import type { Rule } from '../rule';

export const spotOnly: Rule = {
  name: 'spot-only',
  workload({ placement: { replicas, hasSpread } }, { view }) {
    const onSpot = replicas.every((replica) => {
      const node = view.node(replica.node);
      return node && isSpot(node);
    });
    const count = replicas.length;
    if (!hasSpread || count === 0 || !onSpot) return undefined;
    return {
      severity: 'info',
      summary: `${someOf(count, count)} ${agree(count, 'runs', 'run')} on spot capacity, which the provider can take back all at once.`,
      evidence: {
        pods: namesOf(replicas.map(({ name }) => name)),
        nodes: namesOf(replicas.map(({ node }) => node)),
        replicas: count,
      },
    };
  },
};
