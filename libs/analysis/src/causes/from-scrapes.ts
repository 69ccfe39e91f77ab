// What a cluster that was rebuilt from Prometheus adds to what today's objects prove about a binding.
import { revisionOf, type ClusterView, type NodeRecord } from '@bayplan/cluster';
import { groupBy, type Work } from '@bayplan/common';
import type { SchedulerConfig } from '@bayplan/scheduler';
import type { Hindrance, Reconstruction } from '../reconstruction';
import { placementRulesOf, targetsOthers } from '../spread';
import { causeCodeOf, refusedBy, type Obstacle } from './obstacle';
import { betterThen, replayBinding, type Question } from './replay';

/** Whether its domain held fewer replicas than the chosen one, however the doubts about the peers fall. */
function surelyBetter(then: Reconstruction, { balance, eligible }: Question): (node: NodeRecord) => boolean {
  const { cluster, pod, peers, hindrances } = then;
  if (!balance) return () => true;
  const nodeOf = (name = '') => cluster.node(name);
  const domainOf = (name?: string) => {
    const node = nodeOf(name);
    return node && balance.domainOf(node);
  };
  const counted = peers.filter((peer) => peer.wasActive !== 'no' && balance.revisions.has(revisionOf(peer.pod)));
  const held = groupBy(counted, (peer) => domainOf(peer.pod.node));
  // A node that has gone may have been in any zone.
  const anywhere = counted.filter((peer) => peer.pod.node !== pod.node && domainOf(peer.pod.node) === undefined).length;
  const beside = (held.get(domainOf(pod.node) ?? '') ?? []).filter(
    (peer) => peer.wasActive === 'surely' && nodeOf(peer.pod.node)?.ready,
  );
  // A node that may have been open may also have had a replica that no scrape saw.
  const mayBeOpen = ({ name, createdAt = 0 }: NodeRecord) =>
    createdAt <= (pod.scheduledAt ?? 0) && !hindrances.get(name)?.some(({ certain }) => certain);
  const open = new Set(eligible.filter(mayBeOpen).map((node) => balance.domainOf(node)));
  return (node) => {
    const domain = balance.domainOf(node) ?? '';
    return !open.has(domain) && (held.get(domain)?.length ?? 0) + anywhere < Math.max(1, beside.length);
  };
}

const obstacleOf = (node: string, { refusal }: Hindrance): Obstacle =>
  refusal.kind === 'not-ready' ? { type: 'not-ready', node } : refusedBy(node, refusal);

/** Scores also rest on images, labels and other pods' rules, which the series lack. They are never certain. */
function* byScores(view: ClusterView, then: Reconstruction, question: Question, scheduler?: SchedulerConfig) {
  const needsOthers = placementRulesOf(then.pod).some((rule) => targetsOthers(view, rule, question.workload));
  if (!then.isComplete || needsOthers || question.alternatives.length === 0) return [];
  const open = new Set(question.alternatives.map(({ name }) => name));
  const obstacles = yield* replayBinding(then.cluster, then.pod, question, scheduler);
  return obstacles
    .filter(({ type, inferred }) => (type === 'outscored' && !inferred) || type === 'lost-to-old-pods')
    .filter(({ node }) => open.has(node))
    .map((obstacle) => ({ ...obstacle, inferred: true }));
}

/** `deduced` is what today's objects say. Nothing that they prove is told again or gainsaid. */
export function* reconstructedObstacles(
  view: ClusterView,
  then: Reconstruction,
  question: Question,
  deduced: readonly Obstacle[],
  scheduler?: SchedulerConfig,
): Work<Obstacle[]> {
  const proven = groupBy(deduced, ({ node, inferred }) => (inferred ? undefined : node));
  const scraped = question.alternatives.filter(({ name }) => then.hindrances.has(name));
  const better = betterThen(then.cluster, then.pod, { ...question, alternatives: scraped });
  const isSurelyBetter = surelyBetter(then, question);
  const hard = better.flatMap((node) =>
    (then.hindrances.get(node.name) ?? [])
      .map((each) => ({ ...obstacleOf(node.name, each), inferred: !each.certain || !isSurelyBetter(node) }))
      .filter((obstacle) => !proven.get(node.name)?.some((known) => causeCodeOf(known) === causeCodeOf(obstacle))),
  );
  const open = better.filter(({ name }) => !proven.has(name) && then.hindrances.get(name)?.length === 0);
  return [...hard, ...(yield* byScores(view, then, { ...question, alternatives: open }, scheduler))];
}
