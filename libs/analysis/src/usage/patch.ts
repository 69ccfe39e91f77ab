import type { WorkloadRef } from '@bayplan/cluster';
import type { Work } from '@bayplan/common';
import { commandOf, editOfType, patchOf, resized, type ResourceChanges } from '../edits';
import { DEFAULT_RULE_SETTINGS } from '../findings';
import { bestOf, warningsOf, type Proposal } from '../fixes';
import { FixSubject, sizeOf, type FixContext } from '../trials';
import { describeVictims } from '../wording';
import { qosOf } from './containers';
import type { Recommendation } from './recommend';

export interface Patch {
  body: string;
  command: string;
}

interface Advised {
  readonly name: string;
  readonly cpuMillis: { readonly recommendation: Recommendation };
  readonly memoryBytes: { readonly recommendation: Recommendation };
}

export function changesOf(containers: readonly Advised[]): ResourceChanges {
  const changes = containers.map(({ name, cpuMillis, memoryBytes }) => {
    const requests: Record<string, number> = {};
    const limits: Record<string, number> = {};
    for (const [resource, { recommendation }] of Object.entries({ cpu: cpuMillis, memory: memoryBytes })) {
      if (recommendation.outcome !== 'change') continue;
      requests[resource] = recommendation.request;
      if (recommendation.limit !== null) limits[resource] = recommendation.limit;
    }
    return [name, { requests, limits }] as const;
  });
  return new Map(changes.filter(([, { requests }]) => Object.keys(requests).length > 0));
}

/** Enough for two orderings of a rollout and of the next, with and without a surge pod. */
const PLACEMENTS_PER_REPLICA = 6;

const QOS_NOTE =
  'Limits are never lowered, so its pods would become Burstable. Lower the limits too if they must stay Guaranteed.';

function notesOn(subject: FixSubject, proposal: Proposal): string[] {
  if (proposal.type !== 'checked')
    return ['The patch is not checked: the workload has too many replicas to simulate its rollout.'];
  const { change, victims, next, unchecked } = proposal.success;
  return [
    editOfType(change, 'replace-in-place') &&
      'A rollout would hang for want of room for an extra pod, so the patch also sets maxSurge to 0.',
    victims.length > 0 && `To make room, the scheduler may preempt ${describeVictims(victims)}.`,
    next === 'hangs' && 'The rollout after this one may not finish.',
    ...unchecked.map(({ message }) => `Whether its rollout finishes could not be checked. ${message}`),
    ...warningsOf(subject, change),
  ].filter((note) => typeof note === 'string');
}

/** The patch that makes every recommended change, once its rollout has been seen to finish. */
export function* patchFor(
  context: Pick<FixContext, 'view' | 'scheduler' | 'kubectlTarget'>,
  workload: WorkloadRef,
  containers: readonly Advised[],
): Work<{ patch: Patch | null; notes: string[] }> {
  const changes = changesOf(containers);
  if (changes.size === 0) return { patch: null, notes: [] };
  const subject = new FixSubject(workload, { ...context, rules: [], settings: DEFAULT_RULE_SETTINGS });
  const byHand = {
    patch: null,
    notes: [`There is no patch for this ${workload.kind}: make the change where its pods are defined.`],
  };
  if (!subject.isPatchable) return byHand;
  subject.maxPlacements = PLACEMENTS_PER_REPLICA * sizeOf(subject);
  const [proposal] = yield* bestOf(subject, [[{ type: 'resize', changes }]]);
  const change =
    proposal?.type === 'checked'
      ? proposal.success.change
      : proposal?.type === 'too-large'
        ? proposal.change
        : undefined;
  const command = change && commandOf(subject, change, context.kubectlTarget);
  if (change && !command) return byHand;
  if (!proposal || !change || !command) {
    return {
      patch: null,
      notes: [
        'There is no patch, because its rollout would not finish: a new pod would fit on no node. Make room first.',
      ],
    };
  }
  const spec = subject.template?.spec ?? change.before.spec;
  const losesQos = qosOf(spec) === 'Guaranteed' && qosOf(resized(spec, changes)) !== 'Guaranteed';
  return {
    patch: { body: JSON.stringify(patchOf(workload.kind, change).body), command },
    notes: [...(losesQos ? [QOS_NOTE] : []), ...notesOn(subject, proposal)],
  };
}
