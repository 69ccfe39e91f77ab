// A plan is run without a second look at each step, so it leaves out the fixes that take a person's judgement.
import { objectKey, type PodRecord } from '@bayplan/cluster';
import { listed } from '@bayplan/format';
import {
  canRestart,
  isPatch,
  editOfType,
  patchesWorkload,
  protectionOf,
  replacesPods,
  type Change,
  type Edit,
} from '../edits';
import type { UndatedFix } from '../fixes';
import { hasMembers } from '../spread';
import { isUndone, type FixSubject, type Success } from '../trials';
import type { Setting } from './setting';

/** A checked fix, as it was found in one future. */
export interface Offer {
  readonly fix: UndatedFix;
  readonly subject: FixSubject;
  readonly success: Success;
}

const CHANGES_NODES = 'Its fix changes nodes or storage, which a plan leaves to you.';
const GIVES_UP = 'Its fix gives up something that the workload asks for, which a plan leaves to you.';

function objectionToEdit(edit: Edit, { workload }: FixSubject): string | undefined {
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
      return edit.isSelected ? undefined : 'Its fix lets the pods onto tainted nodes, which a plan leaves to you.';
    case 'set-priority-class':
      return 'Its fix lets the pods preempt others, which a plan leaves to you.';
    case 'set-replicas':
      if (edit.to < edit.from) return GIVES_UP;
      return hasMembers(workload)
        ? 'Its fix adds a member, and only you know whether the others would take it in.'
        : undefined;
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
    case 'loosen-budget':
      return undefined;
  }
}

export const podsDeletedBy = (change: Change): readonly PodRecord[] =>
  (editOfType(change, 'delete-pods') ?? editOfType(change, 'move-pods'))?.pods ?? [];

/** A pod that an earlier step makes has no name yet, and no certain node. */
export const namesUnknownPod = ({ context: { view } }: Setting, change: Change): boolean =>
  podsDeletedBy(change).some(({ namespace, name, uid, node }) => {
    const real = view.get('Pod', namespace, name);
    return real?.uid !== uid || real.node !== node;
  });

function objectionToDeleting({ aim, only }: Setting, change: Change): string | undefined {
  const pods = podsDeletedBy(change);
  const { namespace } = aim.request;
  if (only === 'patches' && (pods.length > 0 || !isPatch(change))) return 'No patch alone mends it.';
  const marked = pods.filter(protectionOf);
  if (marked.length > 0)
    return `Its fix deletes ${listed(marked.map(objectKey))}, whose owner asks that it be left running.`;
  const foreign = pods.filter((pod) => pod.namespace !== (namespace ?? pod.namespace));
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

/** Why the fix is no step of a plan, in a sentence. */
export function objectionTo(setting: Setting, { fix, subject, success }: Offer): string | undefined {
  const { change, unchecked, next } = success;
  const reasons = [
    ...change.edits.map((edit) => objectionToEdit(edit, subject)),
    objectionToDeleting(setting, change),
    objectionToPatching(setting, subject, change),
    !fix.command && 'No command can make its fix.',
    unchecked.length > 0 && 'Its fix could not be checked in full.',
    isUndone(success) && 'An autoscaler would undo its fix.',
    next === 'hangs' && 'After its fix, the next rollout may not finish.',
  ];
  return reasons.find((reason) => typeof reason === 'string');
}
