import type { WorkloadRef } from '@bayplan/cluster';
import type { Work } from '@bayplan/common';
import { hpasOf } from '@bayplan/simulator';
import { commandOf, editOfType, patchOf, resized, type ResourceChanges } from '../edits';
import { DEFAULT_RULE_SETTINGS } from '../findings';
import { bestOf, warningsOf, type Proposal } from '../fixes';
import { FixSubject, sizeOf, type FixContext } from '../trials';
import { describeMakingRoom } from '../wording';
import { commandsWithTargets } from './autoscaler-change';
import { targetChangesOf, type Advice } from './horizontal-autoscaler';
import { FIELD_OF, SIZED, type Sized } from './need';
import { qosChangeOf, type QosChange } from './qos-change';
import type { RequestChange } from './recommend';

export interface Patch {
  body: string;
  command: string;
}

interface AutoscalerChange {
  autoscaler: string;
  targets: { resource: Sized; container: string | null; fromPercent: number; toPercent: number }[];
  command: string | null;
  qosChange: QosChange | null;
  notes: string[];
}

interface Advised extends Record<'cpuMillis' | 'memoryBytes', Advice & { readonly request: number | null }> {
  readonly name: string;
}

type PatchContext = Pick<FixContext, 'view' | 'scheduler' | 'kubectlTarget'>;

const changeAlone = ({ recommendation }: Advice) => (recommendation.outcome === 'change' ? recommendation : null);
const anyChange = (advice: Advice): RequestChange | null => advice.withTarget ?? changeAlone(advice);

/** By default with those that need a new target too, since the replicas then stay the same. */
export function changesOf(containers: readonly Advised[], changeOf = anyChange): ResourceChanges {
  const changes = containers.map((container) => {
    const requests: Record<string, number> = {};
    const limits: Record<string, number> = {};
    for (const resource of SIZED) {
      const change = changeOf(container[FIELD_OF[resource]]);
      if (!change) continue;
      requests[resource] = change.request;
      if (change.limit !== null) limits[resource] = change.limit;
    }
    return [container.name, { requests, limits }] as const;
  });
  return new Map(changes.filter(([, { requests }]) => Object.keys(requests).length > 0));
}

/** Enough for two orderings of a rollout and of the next, with and without a surge pod. */
const PLACEMENTS_PER_REPLICA = 6;

function notesOn(subject: FixSubject, proposal: Proposal): string[] {
  if (proposal.type !== 'checked')
    return ['The patch is not checked: the workload has too many replicas to simulate its rollout.'];
  const { change, victims, stranded, next, unchecked } = proposal.success;
  return [
    editOfType(change, 'replace-in-place') &&
      'A rollout would hang for want of room for an extra pod, so the patch also sets maxSurge to 0.',
    victims.length > 0 && describeMakingRoom(victims, stranded),
    next === 'hangs' && 'The rollout after this one may not finish.',
    ...unchecked.map(({ message }) => `Whether its rollout finishes could not be checked. ${message}`),
    ...warningsOf(subject, change),
  ].filter((note) => typeof note === 'string');
}

const subjectOf = (context: PatchContext, workload: WorkloadRef) =>
  new FixSubject(workload, { ...context, rules: [], settings: DEFAULT_RULE_SETTINGS });

interface CheckedPatch {
  patch: Patch | null;
  qosChange: QosChange | null;
  notes: string[];
}

/** There is a patch only once its rollout has been seen to finish. */
function* checkedPatch(context: PatchContext, workload: WorkloadRef, changes: ResourceChanges): Work<CheckedPatch> {
  if (changes.size === 0) return { patch: null, qosChange: null, notes: [] };
  const subject = subjectOf(context, workload);
  const spec = subject.template?.spec ?? subject.draft.spec;
  const { qosChange, notes } = qosChangeOf(spec, resized(spec, changes));
  const noPatch = (why: string) => ({ patch: null, qosChange, notes: [why, ...notes] });
  const byHand = noPatch(`There is no patch for this ${workload.kind}: make the change where its pods are defined.`);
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
    return noPatch(
      'There is no patch, because its rollout would not finish: a new pod would fit on no node. Make room first.',
    );
  }
  return {
    patch: { body: JSON.stringify(patchOf(workload.kind, change).body), command },
    qosChange,
    notes: [...notes, ...notesOn(subject, proposal)],
  };
}

/** Makes every change in one rollout, those of the plain patch too. */
function* autoscalerChangeFor(
  context: PatchContext,
  workload: WorkloadRef,
  containers: readonly Advised[],
): Work<AutoscalerChange | null> {
  const paired = SIZED.filter((resource) => containers.some((container) => container[FIELD_OF[resource]].withTarget));
  const [hpa] = paired.length > 0 ? hpasOf(context.view, workload) : [];
  if (!hpa) return null;
  const targets = paired.flatMap((resource) => {
    const resizes = containers.map(({ name, [FIELD_OF[resource]]: { request, withTarget } }) => ({
      name,
      from: request ?? 0,
      to: withTarget?.request ?? request ?? 0,
    }));
    return targetChangesOf(hpa, resource, resizes).map((target) => ({ ...target, resource }));
  });
  const { patch, qosChange, notes } = yield* checkedPatch(context, workload, changesOf(containers));
  const steps = commandsWithTargets(subjectOf(context, workload), hpa, targets, patch?.command, context.kubectlTarget);
  return {
    autoscaler: hpa.name,
    targets: targets.map(({ metric, ...target }) => ({ ...target, container: metric.container ?? null })),
    command: steps.command,
    qosChange,
    notes: [...steps.notes, ...notes],
  };
}

/** The patch never has a change that needs a new target, so that a script can apply it alone. */
export function* patchFor(
  context: PatchContext,
  workload: WorkloadRef,
  containers: readonly Advised[],
): Work<CheckedPatch & { autoscalerChange: AutoscalerChange | null }> {
  return {
    ...(yield* checkedPatch(context, workload, changesOf(containers, changeAlone))),
    autoscalerChange: yield* autoscalerChangeFor(context, workload, containers),
  };
}
