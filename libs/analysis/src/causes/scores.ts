import type { NodeRecord, PodRecord } from '@bayplan/cluster';
import { formatTaint, SCORE_NAMES, untoleratedSoftTaints, type NodeVerdict, type ScoreName } from '@bayplan/scheduler';

const ADVANTAGES: Readonly<Record<ScoreName, string>> = {
  TaintToleration: 'had fewer PreferNoSchedule taints',
  NodeAffinity: "met the pod's node preferences better",
  NodeResourcesFit: 'scored higher on free CPU and memory',
  PodTopologySpread: 'did better on topology spread',
  InterPodAffinity: 'did better on pod affinity and anti-affinity',
  NodeResourcesBalancedAllocation: 'had CPU and memory in better balance',
  ImageLocality: 'already had the image',
};

/** "372 against 598, mostly for its taint old:PreferNoSchedule" */
export function describeDefeat(pod: PodRecord, node: NodeRecord, loser: NodeVerdict, winner: NodeVerdict): string {
  const lead = (name: ScoreName) => (winner.scores[name] ?? 0) - (loser.scores[name] ?? 0);
  const decisive = SCORE_NAMES.reduce((most, name) => (lead(name) > lead(most) ? name : most));
  const [taint] = decisive === 'TaintToleration' ? untoleratedSoftTaints(pod.spec, node) : [];
  const why = taint ? `for its taint ${formatTaint(taint)}` : `because ${winner.name} ${ADVANTAGES[decisive]}`;
  return `${loser.total} against ${winner.total}, mostly ${why}`;
}
