import { templateHashOf, type ClusterView, type ControllerRecord } from '@bayplan/cluster';
import type { Work } from '@bayplan/common';
import { agree, counted } from '@bayplan/format';
import { fitOf } from '@bayplan/scheduler';
import { admittanceOf, nodeOutlookFor, rollingLimits } from '@bayplan/simulator';
import { noFitReasons, toldAfterSummary } from '../causes';
import type { Verdict } from '../findings';
import { heldRolloutOf, type HeldRollout } from '../findings/held-rollout';
import { blockedSurgeOf, extraPodsNeeded, keepsOffStableNodes, surgePodOf, type BlockedSurge } from '../findings/surge';
import {
  advice,
  adviseOnSharedRollout,
  bestOf,
  kindsToAdd,
  proposalsForPending,
  refusalOf,
  tried,
  type Proposal,
} from '../fixes';
import { WorkloadFacts } from '../spread';
import { FixSubject, IN_PLACE } from '../trials';
import { describeAdmissionRefusal } from '../wording';
import { adviseOnRefusal } from './refused-pods';
import type { Rule } from './rule';

const MAX_NODES_ADDED = 10;

/** Argo keeps the stable pods while it makes the new ones, so no limit of the strategy can be given up. */
function* roomForUpdate(subject: FixSubject): Work<Proposal[]> {
  const { view, facts, context } = subject;
  const lacking = extraPodsNeeded(facts) - (blockedSurgeOf(view, facts, context.scheduler)?.placed ?? 0);
  const counts = Array.from({ length: Math.min(lacking, MAX_NODES_ADDED) }, (_, index) => index + 1);
  const [like] = kindsToAdd(view, facts.placement.eligible);
  const added = like
    ? yield* bestOf(
        subject,
        counts.map((count) => [{ type: 'add-nodes', like, count }]),
      )
    : [];
  const { canary, blueGreen } = facts.controller?.strategy ?? {};
  const otherWay = blueGreen
    ? 'previewReplicaCount does not help, since the new revision is scaled up in full before the switch.'
    : canary?.dynamicStableScale
      ? 'Smaller steps between the weights need fewer extra pods.'
      : 'With dynamicStableScale, stable pods leave as the traffic moves, and fewer extra pods are needed.';
  return [...added, ...advice(`Make room for ${counted(lacking, 'more pod')} before the next rollout`, otherWay)];
}

/** Giving up the surge is the usual cure. Where that fails, whatever keeps the extra pod out has to change. */
function* freeRollout(subject: FixSubject): Work<Proposal[]> {
  const held = heldRolloutOf(subject.view, subject.facts, subject.context.scheduler);
  if (held?.isShared) return adviseOnSharedRollout(held.claim);
  const { view, facts } = subject;
  const inPlace = yield* bestOf(subject, [...IN_PLACE.map((edit) => [edit]), [{ type: 'allow-stable-nodes' }]]);
  const surge = inPlace.length === 0 ? surgePodOf(subject.view, subject.facts) : undefined;
  if (!surge) return inPlace;
  const failure = refusalOf(view, surge)?.failure ?? admissionFailureOf(view, facts);
  if (failure) return adviseOnRefusal(failure);
  if (!facts.hasOldPods && extraPodsNeeded(facts) > 1) return yield* roomForUpdate(subject);
  const checked = (yield* proposalsForPending(subject, surge)).filter(({ type }) => type === 'checked');
  return checked.length > 0 || subject.facts.refused.length === 0
    ? checked
    : advice('Get its Pending pods running first', "What keeps them out keeps a rollout's extra pod out too.");
}

function heldVerdict({ hasOldPods, placement, controller }: WorkloadFacts, { isShared }: HeldRollout): Verdict {
  const why = isShared ? '' : ', while the old pod waits for it to be Ready';
  return {
    severity: 'warning',
    summary: hasOldPods
      ? `The rollout cannot finish: a new pod cannot get its volume on its node${why}.`
      : `The next rollout can hang: a new pod may be bound to another node and never get its volume${why}.`,
    evidence: { replicas: placement.replicas.length, desiredReplicas: controller?.replicas },
  };
}

/** Before any pod is missing: a LimitRange or a quota that came after the pods, or a quota that is full. */
function admissionFailureOf(view: ClusterView, facts: WorkloadFacts): string | undefined {
  const { controller, workload } = facts;
  const hasLimits = (['ResourceQuota', 'LimitRange'] as const).some(
    (kind) => view.count(kind) > 0 && view.list(kind, workload.namespace).length > 0,
  );
  const surge = controller && hasLimits && !facts.creationFailure && !facts.hasOldPods && surgePodOf(view, facts);
  if (!surge) return undefined;
  const { pods, refusal } = admittanceOf(view, surge);
  const needed = Math.max(extraPodsNeeded(facts), Number(refusal?.why !== 'quota-exceeded'));
  return refusal && pods < needed ? describeAdmissionRefusal(refusal, surge) : undefined;
}

function describeBlock(facts: WorkloadFacts, controller: ControllerRecord, { placed }: BlockedSurge): string {
  const { replicas = 0, strategy: { maxUnavailable: written, blueGreen } = {} } = controller;
  const limits = rollingLimits(controller);
  if (limits?.maxUnavailable === 0) {
    const limit =
      typeof written === 'string' ? `(${written} of ${counted(replicas, 'replica')}) rounds down to 0` : 'is 0';
    return `maxUnavailable ${limit}, and the extra pod fits nowhere`;
  }
  const needed = extraPodsNeeded(facts);
  const who = blueGreen ? 'a blue-green update' : limits ? 'a step of the canary' : 'a canary with traffic routing';
  const where = keepsOffStableNodes(controller) ? 'on other nodes than the stable ones' : 'beside the stable ones';
  const hasBegun = facts.hasOldPods && facts.placement.revision?.pods.some(({ node }) => node !== undefined);
  const none = needed <= 1 ? 'it fits nowhere' : hasBegun ? 'not all of them fit' : 'none fits';
  const room = placed > 0 ? `only ${placed} ${agree(placed, 'fits', 'fit')}` : none;
  return `${who} runs ${counted(needed, 'extra pod')} ${where}, and ${room}`;
}

const WITH_AUTOSCALER = {
  comes: 'has to wait for the autoscaler to add a node',
  unknown: 'can finish only if the autoscaler adds a node',
  none: undefined,
};

export const rolloutWillBlock: Rule = {
  name: 'rollout-will-block',
  headline: ['has no room for its next rollout', 'have no room for their next rollout'],
  traits: ['rollout'],
  reads: ['others', 'controller'],
  holds: [],
  workload(facts, { view, scheduler }) {
    const { controller } = facts;
    if (!controller?.replicas || !templateHashOf(controller.kind) || view.count('Node') === 0) return undefined;
    // Placeholders are there to take the last room.
    if (facts.isPlaceholder) return undefined;
    const held = heldRolloutOf(view, facts, scheduler);
    if (held) return heldVerdict(facts, held);
    if (admissionFailureOf(view, facts)) {
      const extra = extraPodsNeeded(facts);
      return {
        severity: 'warning',
        summary: `The next rollout cannot finish: the API server would refuse ${extra > 1 ? `some or all of its ${extra} extra pods` : 'its first pod'}.`,
        evidence: { replicas: facts.placement.replicas.length, desiredReplicas: controller.replicas },
      };
    }
    const blocked = blockedSurgeOf(view, facts, scheduler);
    if (!blocked) return undefined;
    const wayOut = fitOf(blocked.view, blocked.pod, scheduler).canPreempt()
      ? 'has to preempt pods of lower priority'
      : WITH_AUTOSCALER[nodeOutlookFor(blocked.view, blocked.pod, scheduler)?.answer ?? 'none'];
    const lead = facts.hasOldPods ? 'The rollout' : 'The next rollout';
    return {
      severity: wayOut ? 'info' : 'warning',
      summary: `${lead} ${wayOut ?? 'cannot finish'}: ${describeBlock(facts, controller, blocked)}.`,
      evidence: { replicas: facts.placement.replicas.length, desiredReplicas: controller.replicas },
    };
  },
  causes: toldAfterSummary(async (_finding, facts, { view, scheduler, run }) => {
    const held = heldRolloutOf(view, facts, scheduler);
    if (held) return [{ type: 'attached-claim', code: 'volume-pinned', certain: true, ...held }];
    const failure = admissionFailureOf(view, facts);
    if (failure) return [{ type: 'creation-refused', code: 'creation-refused', certain: true, failure }];
    const blocked = blockedSurgeOf(view, facts, scheduler);
    if (!blocked) return [];
    const reasons = await run(noFitReasons(blocked.view, [blocked.pod], scheduler));
    return reasons.map((reason) =>
      reason.type === 'obstacles-now' && blocked.placed > 0 ? { ...reason, after: 'extra-pods' } : reason,
    );
  }),
  fixes: tried(freeRollout, {
    title: 'Make room for one more pod before the next rollout',
    why: 'No patch that was tried lets a rollout finish.',
  }),
};
