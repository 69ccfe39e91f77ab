// A plan is run without a second look at each step, so it leaves out the fixes that take a person's judgement.
import { objectKey } from '@bayplan/cluster';
import { listed } from '@bayplan/format';
import { comesBackNewer } from '@bayplan/simulator';
import {
  canRestart,
  describeEdit,
  editOfType,
  isPatch,
  patchesWorkload,
  podsDeletedBy,
  protectionOf,
  replacesPods,
  type Change,
  type Edit,
} from '../edits';
import type { UndatedFix } from '../fixes';
import { hasMembers } from '../spread';
import { isUndone, type FixSubject, type Success } from '../trials';
import { harmOfDip } from './disruption';
import type { Setting } from './setting';

/** A checked fix, as it was found in one future. */
export interface Offer {
  readonly fix: UndatedFix;
  readonly subject: FixSubject;
  readonly success: Success;
}

const CHANGES_NODES = 'That changes nodes or storage';
const GIVES_UP = 'That gives up something that the workload asks for';

function drawbackOf(edit: Edit, { workload, facts }: FixSubject): string | undefined {
  switch (edit.type) {
    case 'uncordon':
    case 'mend-nodes':
    case 'delete-nodes':
    case 'taint-nodes':
    case 'add-nodes':
    case 'raise-limits':
    case 'provide-claims':
      return CHANGES_NODES;
    case 'raise-skew':
    case 'soften':
    case 'allow-stable-nodes':
    case 'remove-node-selector':
    case 'remove-node-affinity':
    case 'allow-node-label':
    case 'lower-request':
    case 'resize':
    case 'remove-host-port':
      return GIVES_UP;
    case 'avoid-nodes':
      return edit.nodes === 'virtual' ? GIVES_UP : undefined;
    case 'remove-rule':
      return edit.loses && GIVES_UP;
    case 'set-min-domains':
      return edit.minDomains ? undefined : GIVES_UP;
    case 'tolerate':
      return edit.isSelected ? undefined : 'The nodes may be kept for other work';
    case 'set-priority-class':
      return 'That lets the pods preempt others';
    case 'set-replicas':
      if (edit.to < edit.from) return GIVES_UP;
      return hasMembers(workload) ? 'The other members may not take a new one in' : undefined;
    case 'loosen-budget': {
      const hasStandIn = facts.placement.hasSpread && facts.wantedReplicas > 1;
      return hasStandIn || edit.change.type === 'unhealthy-may-go' ? undefined : 'A drain would then interrupt it';
    }
    case 'add-anti-affinity':
    case 'spread':
    case 'tighten-skew':
    case 'honor':
    case 'count-one-revision':
    case 'select-own-pods':
    case 'move-rule':
    case 'correct-node-selector':
    case 'replace-in-place':
    case 'delete-pods':
    case 'move-pods':
    case 'restart':
      return undefined;
  }
}

function objectionToEdit(edit: Edit, subject: FixSubject): string | undefined {
  const drawback = drawbackOf(edit, subject);
  return drawback && `One fix is to ${describeEdit(edit)}. ${drawback}, so a plan leaves it to you.`;
}

/** A pod that an earlier step makes has no name yet, and no certain node. */
export const namesUnknownPod = ({ context: { view } }: Setting, change: Change): boolean =>
  podsDeletedBy(change).some(({ namespace, name, uid, node }) => {
    const real = view.get('Pod', namespace, name);
    return real?.uid !== uid || real.node !== node;
  });

function objectionToDeleting({ aim, only, context }: Setting, change: Change): string | undefined {
  const pods = podsDeletedBy(change);
  const { chosen } = aim.request;
  if (only === 'patches' && (pods.length > 0 || !isPatch(change))) return 'No patch alone mends it.';
  const marked = pods.filter(protectionOf);
  if (marked.length > 0)
    return `Its fix deletes ${listed(marked.map(objectKey))}, whose owner asks that it be left running.`;
  const outdated = pods.filter((pod) => pod.ready && comesBackNewer(context.view, pod));
  if (outdated.length > 0)
    return `Its fix deletes ${listed(outdated.map(objectKey))}, which would come back with a version that is being held back.`;
  const foreign = pods.filter(({ namespace }) => chosen?.has(namespace) === false);
  return foreign.length > 0 ? `Its fix moves ${listed(foreign.map(objectKey))}, outside the namespace.` : undefined;
}

function objectionToPatching({ only }: Setting, subject: FixSubject, change: Change): string | undefined {
  if (only === 'deletions' && isPatch(change)) return 'No deletion of a pod mends it.';
  const { controller } = subject.facts;
  const owner = patchesWorkload(change) ? controller?.owner : editOfType(change, 'loosen-budget')?.budget.owner;
  if (owner) return `The ${owner.kind} ${owner.name} owns what its fix patches, so the change has to be made there.`;
  return replacesPods(change) && !canRestart(subject)
    ? 'Its pods are not replaced by themselves after a patch.'
    : undefined;
}

/** The simulator takes new pods to be well. */
function objectionToInterrupting(setting: Setting, subject: FixSubject, { change, fewestReady }: Success) {
  const { view, workload, facts, finding } = subject;
  const interrupts = replacesPods(change) || podsDeletedBy(change).some((pod) => subject.owns(pod));
  const isAboutSpreading = !subject.wantsPodsToRun && !finding?.traits.includes('failing');
  if (interrupts && isAboutSpreading && facts.ailing.length > 0)
    return 'Some of its pods do not serve, and new ones might fail too. Mend that first.';
  // The trial of a new strategy includes the next rollout.
  const harm = harmOfDip(setting, view, workload, fewestReady);
  return harm && `Its fix would ${harm}${editOfType(change, 'replace-in-place') ? ', in each rollout' : ''}.`;
}

/** Why the fix is no step of a plan, in a sentence. */
export function objectionTo(setting: Setting, { fix, subject, success }: Offer): string | undefined {
  const { change, unchecked, next } = success;
  const reasons = [
    ...change.edits.map((edit) => objectionToEdit(edit, subject)),
    objectionToDeleting(setting, change),
    objectionToPatching(setting, subject, change),
    objectionToInterrupting(setting, subject, success),
    !fix.command && 'No command can make its fix.',
    unchecked.length > 0 && 'Its fix could not be checked in full.',
    isUndone(success) && 'An autoscaler would undo its fix.',
    next === 'hangs' && 'After its fix, the next rollout may not finish.',
  ];
  return reasons.find((reason) => typeof reason === 'string');
}
