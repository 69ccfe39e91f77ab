// What Prometheus shows of a binding that was not recorded.
import { groupBy } from '@bayplan/common';
import { agree, namedNodes, resourceNoun } from '@bayplan/format';
import { formatTaint } from '@bayplan/scheduler';
import { describeOnlyNode, type Attempt, type Hindrance } from '../../reconstruction';

/** The node's own state says more than the taint that mirrors it. */
const TELLING: readonly Hindrance['refusal']['kind'][] = ['cordoned', 'not-ready', 'taint', 'resource'];

const mostTelling = (hindrances: readonly Hindrance[]) =>
  hindrances.toSorted(
    (a, b) =>
      Number(b.certain) - Number(a.certain) || TELLING.indexOf(a.refusal.kind) - TELLING.indexOf(b.refusal.kind),
  )[0];

function describeHindrance({ refusal }: Hindrance, nodes: number): string {
  switch (refusal.kind) {
    case 'cordoned':
      return `${agree(nodes, 'was', 'were')} cordoned`;
    case 'not-ready':
      return `${agree(nodes, 'was', 'were')} not Ready`;
    case 'taint':
      return `had the taint ${formatTaint(refusal.taint)}`;
    case 'resource':
      return refusal.resource === 'pods'
        ? 'had no pod slot left'
        : `had too little ${resourceNoun(refusal.resource)} left`;
  }
}

export function describeAttempt({ reconstruction, note }: Attempt): string[] {
  const notes = note ? [note] : [];
  if (!reconstruction) return notes;
  const { hindrances, onlyNode } = reconstruction;
  const closed = [...hindrances].flatMap(([node, all]) => {
    const hindrance = mostTelling(all);
    return hindrance ? { node, hindrance } : [];
  });
  const alike = groupBy(closed, ({ hindrance }) => `${hindrance.certain} ${describeHindrance(hindrance, 1)}`);
  const facts = [...alike.values()].flatMap((group) =>
    group.slice(0, 1).map(({ hindrance }) => {
      const when = hindrance.certain ? 'When' : 'Around the time that';
      const nodes = namedNodes(group.map(({ node }) => node).sort());
      return `${when} it was bound, ${nodes} ${describeHindrance(hindrance, group.length)}.`;
    }),
  );
  const told = [...(onlyNode ? [describeOnlyNode(onlyNode)] : []), ...facts, ...notes];
  return told.length > 0
    ? told
    : ["The series show none of today's other nodes as cordoned, tainted, not Ready or full."];
}
