// The commands that change requests and an HPA's targets together. Halfway, it may add replicas but never removes any.
import type { HpaRecord } from '@bayplan/cluster';
import { kubectlCommand, type KubectlTarget } from '@bayplan/format';
import { canRestart, resourceOf, type EditTarget } from '../edits';
import type { TargetChange } from './horizontal-autoscaler';

/** It fails, and changes nothing, where the metric is no longer the one that was read. */
function operationsOf({ metric: { index, name, container }, fromPercent, toPercent }: TargetChange) {
  const source = `/spec/metrics/${index}/${container === undefined ? 'resource' : 'containerResource'}`;
  const path = `${source}/target/averageUtilization`;
  return [
    { op: 'test', path: `${source}/name`, value: name },
    ...(container === undefined ? [] : [{ op: 'test', path: `${source}/container`, value: container }]),
    { op: 'test', path, value: fromPercent },
    { op: 'replace', path, value: toPercent },
  ];
}

const rises = ({ fromPercent, toPercent }: TargetChange) => toPercent > fromPercent;

function whyByHand(subject: EditTarget, { name, owner }: HpaRecord, targets: readonly TargetChange[]) {
  if (owner && targets.length > 0) {
    const where = owner.kind === 'ScaledObject' ? "in that object's trigger" : 'there';
    return `The ${owner.kind} ${owner.name} would undo a change to the autoscaler ${name}, so set the target ${where}.`;
  }
  if (targets.some(({ metric }) => metric.index === undefined))
    return 'There is no command, since an older Bayplan recorded this autoscaler.';
  const canWait = ['Deployment', 'StatefulSet'].includes(subject.workload.kind) && canRestart(subject);
  return targets.some(rises) && !canWait
    ? 'There is no command, since kubectl cannot wait for this rollout.'
    : undefined;
}

const orderOf = (targets: readonly TargetChange[]): string[] => [
  ...(targets.every(rises) ? [] : ['Lower the target before the request rises.']),
  ...(targets.some(rises) ? ['Raise the target only once every pod has the lower request.'] : []),
  ...(targets.length > 0
    ? ['In between, the autoscaler may add replicas. In the other order it would remove some.']
    : []),
];

/** `resize` is the command that changes the requests. */
export function commandsWithTargets(
  subject: EditTarget,
  hpa: HpaRecord,
  targets: readonly TargetChange[],
  resize: string | undefined,
  kubectlTarget: KubectlTarget | undefined,
): { command: string | null; notes: string[] } {
  const byHand = whyByHand(subject, hpa, targets);
  const notes = [...(byHand ? [byHand] : []), orderOf(targets).join(' ')].filter(Boolean);
  if (byHand || !resize) return { command: null, notes };
  const { namespace, kind, name } = subject.workload;
  const kubectl = (...words: string[]) => kubectlCommand(kubectlTarget, '-n', namespace, ...words);
  const retarget = (some: readonly TargetChange[], ...flags: string[]) => {
    const body = JSON.stringify(some.flatMap(operationsOf));
    return some.length > 0 && kubectl('patch', 'hpa.v2.autoscaling', hpa.name, ...flags, '--type=json', '-p', body);
  };
  const [raised, lowered] = [targets.filter(rises), targets.filter((target) => !rises(target))];
  const steps = [
    // So that the request is left alone where the last step would be refused.
    retarget(raised, '--dry-run=server'),
    retarget(lowered),
    resize,
    raised.length > 0 && kubectl('rollout', 'status', resourceOf(kind), name),
    retarget(raised),
  ];
  return { command: steps.filter(Boolean).join(' &&\n'), notes };
}
