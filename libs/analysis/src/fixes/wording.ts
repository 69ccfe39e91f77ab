import { objectKey, type ClusterView } from '@bayplan/cluster';
import { capitalised, counted, listed } from '@bayplan/format';
import { comesBackNewer } from '@bayplan/simulator';
import {
  commandOf,
  describeEdit,
  editOfType,
  patchesWorkload,
  podsDeletedBy,
  replacesPods,
  warningsOfEdit,
  yamlOf,
  type Change,
} from '../edits';
import type { Fix } from '../findings';
import { BY_NODE, placementOf, spreadOf } from '../spread';
import { FixSubject, type Success } from '../trials';
import { domainNoun, inDomain, ownerWarnings } from '../wording';
import { templateWarnings, updateWarnings } from './argo-warnings';
import { describeLasting, describeUndoing, describeWait } from './autoscaler-wording';
import { costsOf } from './costs';
import { moneyAtOnce } from './money';
import type { Advice, Proposal } from './proposal';

export type UndatedFix = Omit<Fix, 'checkedAt'>;

const manual = (title: string, outcome: string): UndatedFix => ({
  action: 'manual',
  title,
  command: null,
  yaml: null,
  outcome,
  costs: [],
  warnings: [],
});

export const describeAdvice = ({ title, why }: Advice): UndatedFix => manual(title, `${why} This is not simulated.`);

export const titleOf = ({ edits }: Change): string => capitalised(listed(edits.map(describeEdit), Infinity));

/** "2 replicas on 2 nodes, 1 on each" */
function describePlacement({ workload, topology }: FixSubject, view: ClusterView): string {
  const placement = placementOf(view, workload);
  const { byDomain, worst, replicas } = spreadOf(view, placement, topology);
  if (!worst) return counted(placement.replicas.length, 'replica');
  if (byDomain.size === 1) return `${counted(replicas, 'replica')} ${inDomain(topology.key, worst.domain)}`;
  const preposition = topology === BY_NODE ? 'on' : 'in';
  const most = worst.replicas.length;
  const each = most * byDomain.size === replicas ? `${most} ${preposition} each` : `at most ${most} ${preposition} one`;
  return `${counted(replicas, 'replica')} ${preposition} ${counted(byDomain.size, domainNoun(topology.key))}, ${each}`;
}

/** "node-b", "node-b or node-c", "any of node-b, node-c, node-d and 7 more" */
const oneOf = (names: readonly string[]) => (names.length <= 2 ? names.join(' or ') : `any of ${listed(names)}`);

function describeEvents(subject: FixSubject, { change, worst, orderings, nodes, placed }: Success): string {
  const isOwn = editOfType(change, 'delete-pods')?.pods.every((pod) => subject.owns(pod)) ?? true;
  const hasReplicas = subject.facts.placement.hasSpread && subject.workload.kind !== 'Pod' && isOwn;
  const leaves = (lead: string) => (hasReplicas ? `${lead} ${describePlacement(subject, worst.view)}` : '');
  const scaling = editOfType(change, 'set-replicas');
  if (editOfType(change, 'loosen-budget')) return 'The eviction API then lets a pod go.';
  if (scaling && scaling.to < scaling.from) return `No running pod is touched${leaves(', which leaves')}.`;
  if (hasReplicas && (patchesWorkload(change) || replacesPods(change))) {
    const rollout = subject.facts.controller ? 'The rollout' : 'Replacing the pods one at a time';
    const what = replacesPods(change) ? rollout : scaling ? 'Scaling up' : 'A rollout';
    return `${what} finishes in all ${counted(orderings, 'simulated ordering')}${leaves(', and leaves at worst')}.`;
  }
  if (editOfType(change, 'delete-pods') && placed === 1) {
    return `Its replacement lands on ${oneOf(nodes)}${leaves(', which leaves')}.`;
  }
  if (placed === 0 && (subject.requirement ?? subject.finding?.traits.includes('rollout')))
    return 'No running pod is touched.';
  return `Then ${counted(placed, 'pod')} can start${leaves(', which leaves')}.`;
}

/** It never says that a finding clears where something could not be checked. */
function describeResult(
  { finding, requirement }: FixSubject,
  { worst: { remaining, extent }, unchecked }: Success,
): string {
  const doubt = unchecked.map(({ message }) => message).join(' ');
  if (doubt) return `Whether that holds on the cluster could not be checked. ${doubt}`;
  if (remaining) return `That is better, but the finding stays: ${remaining.summary}`;
  if (extent > 0) return `${counted(extent, 'pod stays', 'pods stay')} Pending.`;
  return requirement?.met ?? (finding ? 'The finding clears.' : '');
}

function actionOf(change: Change, command: string | null): Fix['action'] {
  if (!command) return 'manual';
  if (editOfType(change, 'taint-nodes')) return 'taint-node';
  // What a pool may cost is a person's to decide.
  if (editOfType(change, 'raise-limits')) return 'manual';
  if (patchesWorkload(change) || editOfType(change, 'loosen-budget')) return 'patch';
  // Ending a maintenance, or giving up a node, is a person's to decide.
  return editOfType(change, 'delete-pods') || editOfType(change, 'move-pods') ? 'delete-pod' : 'manual';
}

/** Why the change alone would move no pod. */
function rolloutWarnings({ facts: { controller }, workload }: FixSubject): string[] {
  if (!controller) return [];
  const { kind, paused, strategy } = controller;
  if (kind === 'CronJob') return [`Only Jobs that ${workload.name} starts from now on get the change.`];
  if (kind === 'Job') return [];
  if (paused) return [`The ${kind} is paused: nothing happens until it is resumed.`];
  if (!strategy || strategy.type === 'OnDelete') {
    return [`This ${kind} does not replace its pods by itself: afterwards, delete them one at a time, the last first.`];
  }
  return strategy.partition ? [`Pods below the partition, ${strategy.partition}, keep the old rules.`] : [];
}

function patchWarnings(subject: FixSubject, change: Change): string[] {
  const { controller } = subject.facts;
  const { kind, name } = subject.workload;
  if (kind === 'Pod' || kind === 'Job')
    return [`The spec of a ${kind} cannot be edited: delete it, and create it again with this change.`];
  return controller
    ? [...new Set([...ownerWarnings(controller), ...templateWarnings(subject, controller, change)])]
    : [`The manifest of the ${kind} ${name} was not read: make this change in its pod template.`];
}

const versionWarnings = ({ view, workload }: FixSubject, change: Change) =>
  podsDeletedBy(change)
    .filter((pod) => pod.ready && comesBackNewer(view, pod))
    .map(
      (pod) =>
        `${pod.namespace === workload.namespace ? pod.name : objectKey(pod)} runs an older version than its StatefulSet's template, and comes back with the new one.`,
    );

export function warningsOf(subject: FixSubject, change: Change): string[] {
  const needsHand = editOfType(change, 'restart') && !subject.facts.controller;
  return [
    ...change.edits.flatMap(warningsOfEdit),
    ...versionWarnings(subject, change),
    ...(patchesWorkload(change) ? patchWarnings(subject, change) : []),
    ...(replacesPods(change) ? rolloutWarnings(subject) : []),
    ...updateWarnings(subject, change),
    ...(needsHand ? ['The command moves no pod: afterwards, replace them one at a time.'] : []),
  ];
}

/** What happens, without a word on the finding. */
export const describeCourse = (subject: FixSubject, success: Success): string =>
  [describeEvents(subject, success), describeWait(success), describeLasting(success)].filter(Boolean).join(' ');

export function describeSuccess(subject: FixSubject, success: Success, isCutShort = false): UndatedFix {
  const { change, worst, overtaken, afterwards } = success;
  const relapse = afterwards?.outcome === 'undone' ? describePlacement(subject, afterwards.view) : '';
  const command = commandOf(subject, change, subject.context.kubectlTarget);
  const money = moneyAtOnce(subject, success);
  const sentences = [
    describeEvents(subject, success),
    describeWait(success),
    overtaken > 0 &&
      `${counted(overtaken, 'other Pending pod')} may take some of the room first, which is allowed for.`,
    describeResult(subject, success),
    describeLasting(success),
    worst.remaining && editOfType(change, 'delete-pods') && 'Check again once the new pod is Ready.',
    isCutShort && 'The search was cut short, so a better patch may exist.',
  ];
  return {
    action: actionOf(change, command),
    title: titleOf(change),
    command,
    yaml: yamlOf(subject, change),
    outcome: sentences.filter(Boolean).join(' '),
    costs: costsOf(subject, success, money),
    ...(money && { money }),
    warnings: [...describeUndoing(subject, success, relapse), ...warningsOf(subject, change)],
  };
}

export function describeProposal(subject: FixSubject, proposal: Proposal): UndatedFix {
  switch (proposal.type) {
    case 'checked':
      return describeSuccess(subject, proposal.success, proposal.isCutShort);
    case 'advice':
      return describeAdvice(proposal);
    case 'cut-short':
      return manual(
        "Review the workload's placement rules",
        'None of the changes that were tried helps, but the search was cut short to bound its cost.',
      );
    case 'too-large': {
      const outcome =
        'This is not checked: the workload has too many replicas to simulate its rollouts here. Try it as a what-if first.';
      return { ...manual(titleOf(proposal.change), outcome), yaml: yamlOf(subject, proposal.change) };
    }
  }
}
