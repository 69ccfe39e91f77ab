import { objectKey, type Taint } from '@bayplan/cluster';
import { addToGroup } from '@bayplan/common';
import { counted, shortNodeName } from '@bayplan/format';
import { describeNoVolume, formatNodeTerms, formatTaint, type Refusal, type ScoreName } from '@bayplan/scheduler';
import { CORDON_TAINT } from '@bayplan/simulator';
import type { Obstacle } from './obstacle';
import type { Predicate } from './predicate';
import { shortagePredicates, type Shortage } from './shortage-wording';

const ADVANTAGES: Readonly<Record<ScoreName, string>> = {
  TaintToleration: 'had fewer PreferNoSchedule taints',
  NodeAffinity: "met the pod's node preferences better",
  NodeResourcesFit: 'scored higher on CPU and memory',
  PodTopologySpread: 'did better on topology spread',
  InterPodAffinity: 'did better on pod affinity and anti-affinity',
  NodeResourcesBalancedAllocation: 'had CPU and memory in better balance',
  ImageLocality: 'already had the image',
};

function ofTaint(taint: Taint): Predicate {
  if (taint.key === CORDON_TAINT) return ['be', 'cordoned'];
  const isFailure = /^node\.kubernetes\.io\/(not-ready|unreachable)$/.test(taint.key);
  return isFailure ? ['be', 'not Ready'] : ['have', `the taint ${formatTaint(taint)}`];
}

function ofRefusal(refusal: Exclude<Refusal, Shortage>): Predicate {
  switch (refusal.kind) {
    case 'cordoned':
      return ['be', 'cordoned'];
    case 'taint':
      return ofTaint(refusal.taint);
    case 'node-selector':
      return ['lack', `the label ${refusal.key}=${refusal.wanted} that the pod selects`];
    case 'node-affinity':
      return ['be', "outside the pod's node affinity"];
    case 'node-feature':
      return ['lack', `the kubelet feature ${refusal.feature}`];
    case 'host-port':
      return ['have', `host port ${refusal.port.port} taken`, `by ${objectKey(refusal.holder)}`];
    case 'claim-unusable':
      return ['cannot', `mount the claim ${refusal.claim}`, `it ${refusal.problem}`];
    case 'claim-in-use':
      return ['cannot', `mount the claim ${refusal.claim}`, `${objectKey(refusal.holder)} has it to itself`];
    case 'volume':
      return [
        'cannot',
        "reach the pod's volume",
        `claim ${refusal.claim}, which needs ${formatNodeTerms(refusal.terms)}`,
      ];
    case 'no-volume':
      return ['cannot', `give the claim ${refusal.claim} a volume`, describeNoVolume(refusal)];
    case 'attach-limit':
      return ['cannot', 'attach more volumes', `${refusal.attached} of ${refusal.limit} attached by ${refusal.driver}`];
    case 'device':
      return [
        'cannot',
        "reach the pod's devices",
        `resource claim ${refusal.claim}, which needs ${formatNodeTerms(refusal.terms)}`,
      ];
    case 'spread-key-missing':
      return ['lack', `the label ${refusal.constraint.topologyKey} that a spread constraint needs`];
    case 'spread-skew': {
      const { topologyKey, maxSkew } = refusal.constraint;
      return [
        'be',
        `ruled out by the spread constraint on ${topologyKey}`,
        `skew ${refusal.skew}, where maxSkew is ${maxSkew}`,
      ];
    }
    case 'pod-affinity':
      return ['be', `ruled out by the pod affinity on ${refusal.term.topologyKey}`];
    case 'pod-anti-affinity':
    case 'existing-anti-affinity':
      return ['be', `ruled out by anti-affinity on ${refusal.term.topologyKey}`, `with ${objectKey(refusal.other)}`];
  }
}

function ofObstacle(obstacle: Exclude<Obstacle, { type: 'refused' }>): Predicate {
  switch (obstacle.type) {
    case 'cordoned':
      return ['be', 'cordoned'];
    case 'not-ready':
      return ['be', 'not Ready'];
    case 'ready-later':
      return ['be', 'probably not Ready', 'the Ready condition dates from later'];
    case 'tainted':
      return ofTaint(obstacle.taint);
    case 'joined-later':
      return [undefined, 'did not exist'];
    case 'never-considered':
      return ['be', 'never considered', 'the pod was first seen with its node already set'];
    case 'lacks-key':
      return ['lack', `the label ${obstacle.key} that a rule needs`];
    case 'tied':
      return [
        undefined,
        `tied with ${shortNodeName(obstacle.winner.name)} and lost the toss`,
        `${obstacle.winner.total} points each`,
      ];
    case 'outscored': {
      const { loser, winner, decisive, taint } = obstacle;
      const why = taint
        ? `for its taint ${formatTaint(taint)}`
        : `because ${shortNodeName(winner.name)} ${ADVANTAGES[decisive]}`;
      return ['have', 'room but scored lower', `${loser.total} against ${winner.total}`, `mostly ${why}`];
    }
    case 'not-sampled':
      return ['be', 'probably never scored', `the scheduler stops at ${counted(obstacle.sampleSize, 'feasible node')}`];
    case 'lost-to-old-pods':
      return [undefined, 'would have won'];
  }
}

/** What each obstacle says of its node. A node's shortages are told as one. */
export function predicatesOf(obstacles: readonly Obstacle[]): { node: string; predicate: Predicate }[] {
  const shortages = new Map<string, Shortage[]>();
  const others: { node: string; predicate: Predicate }[] = [];
  for (const obstacle of obstacles) {
    const { node } = obstacle;
    if (obstacle.type !== 'refused') others.push({ node, predicate: ofObstacle(obstacle) });
    else if (obstacle.refusal.kind === 'resource') addToGroup(shortages, node, obstacle.refusal);
    else others.push({ node, predicate: ofRefusal(obstacle.refusal) });
  }
  return [...[...shortagePredicates(shortages)].map(([node, predicate]) => ({ node, predicate })), ...others];
}
