import {
  isActive,
  isFinished,
  labelOf,
  revisionOf,
  share,
  unbound,
  type ClusterView,
  type NodeRecord,
  type PodRecord,
  type WorkloadRef,
} from '@bayplan/cluster';
import { groupBy, type Work } from '@bayplan/common';
import { fitOf, schedule, type Decision, type NodeVerdict, type SchedulerConfig } from '@bayplan/scheduler';
import { claimMadeFor } from '../explain';
import type { PlacementRule } from '../spread/placement-rules';
import { outscored, refusedBy, type Obstacle } from './obstacle';

/** "Why did these pods not go to those nodes?" */
export interface Question {
  readonly workload: WorkloadRef;
  readonly eligible: readonly NodeRecord[];
  /** Eligible today, and better places than where the pods are. */
  readonly alternatives: readonly NodeRecord[];
  /** Where crowding is in question: how nodes form domains, and the revisions whose pods count. */
  readonly balance?: { domainOf(node: NodeRecord): string | undefined; readonly revisions: ReadonlySet<string> };
  /** Those of a pod's rules that bear on the question. */
  rulesOf(pod: PodRecord): PlacementRule[];
}

const NODES_PER_STEP = 256;

/** A volume that was provisioned for this pod followed it to its node, though it was there before the binding was. */
export function asFirstMet(view: ClusterView, pod: PodRecord): PodRecord {
  const { claims, ephemeralVolumes } = pod.spec;
  if (!claims && !ephemeralVolumes) return unbound(pod);
  const spec = share({
    ...pod.spec,
    claims: claims?.filter((name) => !claimMadeFor(view, pod, name)),
    ephemeralVolumes: undefined,
  });
  return { ...unbound(pod), spec };
}

/** A domain that then had as many replicas as the chosen one was rightly passed over, whatever else was true of it. */
export function betterThen(before: ClusterView, pod: PodRecord, { workload, alternatives, balance }: Question) {
  if (!balance) return alternatives;
  const domainOf = (name: string | undefined) => {
    const node = before.node(name ?? '');
    return node && balance.domainOf(node);
  };
  const peers = [...before.podsOf(workload)].filter(
    (peer) => isActive(peer) && balance.revisions.has(revisionOf(peer)),
  );
  const held = groupBy(peers, (peer) => (before.node(peer.node ?? '')?.ready ? domainOf(peer.node) : undefined));
  const countIn = (domain: string | undefined) => (domain === undefined ? 0 : (held.get(domain)?.length ?? 0));
  const chosen = Math.max(1, countIn(domainOf(pod.node)));
  return alternatives.filter((node) => countIn(balance.domainOf(node)) < chosen);
}

function outcomeOf(
  before: ClusterView,
  pod: PodRecord,
  node: NodeRecord,
  decision: Decision,
  [own, chosen]: readonly [NodeVerdict, NodeVerdict],
): Obstacle | undefined {
  const { name } = node;
  const agrees = decision.best.includes(chosen.name) || decision.sampleSize !== undefined;
  const inferred =
    !agrees || decision.unmodelled.some(({ code }) => code === 'other-scheduler' || code === 'custom-plugins');
  if (chosen.feasible && own.total <= chosen.total) {
    const isTie = own.total === chosen.total;
    return isTie
      ? { type: 'tied', node: name, winner: chosen, inferred }
      : { ...outscored(pod, node, own, chosen), inferred };
  }
  if (!before.get('Pod', pod.namespace, pod.name)) return { type: 'never-considered', node: name, inferred: true };
  const { sampleSize } = decision;
  return sampleSize === undefined ? undefined : { type: 'not-sampled', node: name, sampleSize, inferred: true };
}

/** The nodes that would have won without the pods of other revisions. */
export function winnersWithoutOldPods(
  before: ClusterView,
  pod: PodRecord,
  workload: WorkloadRef,
  scheduler?: SchedulerConfig,
) {
  const old = [...before.podsOf(workload)].filter(
    (peer) => peer.node && !isFinished(peer) && revisionOf(peer) !== revisionOf(pod),
  );
  if (old.length === 0) return [];
  const without = before.fork();
  for (const peer of old) without.remove(peer);
  return fitOf(without, pod, scheduler).best();
}

/** Puts one binding through the scheduler model again, in the cluster as it was. */
export function* replayBinding(
  before: ClusterView,
  bound: PodRecord,
  question: Question,
  scheduler?: SchedulerConfig,
): Work<Obstacle[]> {
  const pod = asFirstMet(before, bound);
  const decision = schedule(before, pod, scheduler);
  const verdicts = new Map(decision.nodes.map((verdict) => [verdict.name, verdict]));
  const chosen = verdicts.get(bound.node ?? '');
  const better = betterThen(before, bound, question);
  const softKeys = question
    .rulesOf(pod)
    .filter(({ hard, type }) => !hard || type !== 'spread')
    .map(({ topologyKey }) => topologyKey);
  const obstacles: Obstacle[] = [];

  for (const [i, { name, uid }] of better.entries()) {
    if (i % NODES_PER_STEP === 0) yield;
    const [node, verdict] = [before.node(name), verdicts.get(name)];
    // A node that was replaced may have been given the old one's name.
    if (node?.uid !== uid || !verdict) {
      obstacles.push({ type: 'joined-later', node: name });
    } else if (!verdict.feasible || !node.ready) {
      obstacles.push(...decision.refusals(name).map((refusal) => refusedBy(name, refusal)));
      if (!node.ready) obstacles.push({ type: 'not-ready', node: name });
    } else {
      const outcome = chosen && outcomeOf(before, pod, node, decision, [verdict, chosen]);
      if (outcome) obstacles.push(outcome);
      const key = softKeys.find((wanted) =>
        [node, before.node(bound.node ?? '')].some((it) => it && labelOf(it.labels, wanted) === undefined),
      );
      const lacking = key !== undefined && labelOf(node.labels, key) !== undefined ? (bound.node ?? name) : name;
      if (key) obstacles.push({ type: 'lacks-key', node: lacking, key });
    }
  }
  yield;

  // Any other domain would have eased the crowding, even one that has since had its share.
  const names = new Set((question.balance && better.length > 0 ? question.eligible : better).map(({ name }) => name));
  const winners = winnersWithoutOldPods(before, pod, question.workload, scheduler);
  const domainOf = (name: string | undefined) => {
    const node = before.node(name ?? '');
    return node && question.balance ? question.balance.domainOf(node) : name;
  };
  const wouldHaveWon = winners.some((name) => domainOf(name) === domainOf(bound.node))
    ? []
    : winners.filter((name) => names.has(name));
  // Where the model already prefers one of them, the old pods were not what made the difference.
  if (wouldHaveWon.length > 0 && decision.best.some((name) => domainOf(name) === domainOf(bound.node))) {
    obstacles.push(...wouldHaveWon.map((node): Obstacle => ({ type: 'lost-to-old-pods', node })));
  }
  return obstacles;
}
