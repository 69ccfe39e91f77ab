import { isUpdating, labelOf, revisionOf, type PodRecord } from '@bayplan/cluster';
import type { Work } from '@bayplan/common';
import { kubectlCommand, listed } from '@bayplan/format';
import { ordinalOf } from '@bayplan/simulator';
import { toldAfterSummary } from '../causes';
import { rollBackCall } from '../edits';
import { advice, bestOf, orElse, tried, type Proposal } from '../fixes';
import { WorkloadFacts, type AilingPod } from '../spread';
import { FixSubject } from '../trials';
import { adviseOnAiling, reasonsOfAiling } from './ailing-pods';
import type { Rule } from './rule';
import { describeServing, noteOnMajority, severityOfShortfall, shortfallEvidence } from './shortfall';

/** An ordered StatefulSet, or one with OnDelete, leaves such a pod for ever, even once its template is mended or rolled back. */
function abandonedPods({ controller, ailing }: WorkloadFacts): AilingPod[] {
  if (controller?.kind !== 'StatefulSet' || !controller.updateRevision) return [];
  if (controller.parallelPodManagement && controller.strategy?.type !== 'OnDelete') return [];
  const isBehind = (pod: PodRecord) =>
    labelOf(pod.labels, 'controller-revision-hash') !== undefined &&
    revisionOf(pod) !== controller.updateRevision &&
    ordinalOf(pod) >= (controller.strategy?.partition ?? 0);
  return ailing.filter(({ pod }) => isBehind(pod));
}

/** A new pod that waits for an old one's volume is `rollout-will-block`'s, as is one that fits nowhere. */
const failingNewPods = ({ ailing, placement }: WorkloadFacts) =>
  ailing.filter(({ pod, ailment }) => ailment.type !== 'volume-held' && placement.revision?.pods.includes(pod));

/** The pods that its rollout waits for. Undefined unless it is stuck. */
export function stuckOn(facts: WorkloadFacts): { pods: AilingPod[]; areAbandoned: boolean } | undefined {
  const { controller } = facts;
  if (facts.ailing.length === 0 && !controller?.stalled && !facts.creationFailure) return undefined;
  if (!controller || controller.paused || !facts.placement.hasSpread || !facts.hasOldPods) return undefined;
  const abandoned = abandonedPods(facts);
  if (abandoned.length > 0) return { pods: abandoned, areAbandoned: true };
  if (controller.strategy?.type !== 'RollingUpdate' && !isUpdating(controller)) return undefined;
  const pods = failingNewPods(facts);
  const isToldElsewhere =
    facts.refused.length > 0 || facts.ailing.some(({ ailment }) => ailment.type === 'volume-held');
  const isStuck = pods.length > 0 || facts.creationFailure !== undefined || (controller.stalled && !isToldElsewhere);
  return isStuck ? { pods, areAbandoned: false } : undefined;
}

const AFTER_ROLLING_BACK = new Map([
  ['StatefulSet', ' Then delete the pod that is stuck, which a StatefulSet does not replace by itself.'],
  ['Rollout', ' That aborts the update. The Rollout is then Degraded until its template is mended or put back.'],
]);

function* unstick(subject: FixSubject): Work<Proposal[]> {
  const { pods = [], areAbandoned } = stuckOn(subject.facts) ?? {};
  if (areAbandoned) {
    const stale = pods.map(({ pod }) => pod);
    const checked = yield* bestOf(subject, [[{ type: 'delete-pods', pods: stale }]]);
    const names = listed(stale.map(({ name }) => name));
    return orElse(checked, () =>
      advice(`Mend the template, and then delete ${names}`, 'The StatefulSet does not replace it by itself.'),
    );
  }
  const { kind } = subject.workload;
  const undo = kubectlCommand(subject.context.kubectlTarget, ...rollBackCall(subject.workload));
  return [
    ...adviseOnAiling(subject, pods),
    ...advice('Roll back to the revision before', `Run ${undo}.${AFTER_ROLLING_BACK.get(kind) ?? ''}`),
  ];
}

export const stuckRollout: Rule = {
  name: 'stuck-rollout',
  headline: ['is stuck in a rollout', 'are stuck in a rollout'],
  traits: ['rollout', 'failing'],
  reads: ['controller'],
  holds: [],
  workload(facts) {
    const stuck = stuckOn(facts);
    if (!stuck) return undefined;
    const pods = stuck.pods.map(({ pod }) => pod);
    const names = listed(pods.map(({ name }) => name));
    const where = stuck.areAbandoned
      ? `is stuck on ${names}, of a revision that has since been replaced`
      : pods.length > 0
        ? `is stuck on ${names}`
        : facts.creationFailure
          ? 'cannot create its next pod'
          : 'has passed its progress deadline';
    return {
      severity: severityOfShortfall(facts, 'warning'),
      summary: `The rollout ${where}, and ${describeServing(facts)}.${noteOnMajority(facts)}`,
      evidence: shortfallEvidence(facts, pods),
    };
  },
  causes: toldAfterSummary((_finding, facts) => reasonsOfAiling(stuckOn(facts)?.pods ?? [], facts.creationFailure)),
  fixes: tried(unstick),
};
