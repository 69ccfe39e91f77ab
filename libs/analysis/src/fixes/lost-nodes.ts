import { counted, isFinished, listed, type Work } from '@bayplan/cluster';
import { isStatefulPod } from '../disruption';
import { Experiment } from '../simulation';
import { kubectl, type Case, type Proposal } from './case';
import { describePlacement, describeResult, judgeOutcome } from './judgement';

/** Deleting a failed node ends the pods that wait on it, and takes it out of the spread domains. */
export function* deleteLostNodes(subject: Case): Work<Proposal[]> {
  const { view, finding, facts, context } = subject;
  const nodes = (finding.evidence.nodes ?? []).flatMap((name) => view.node(name) ?? []);
  if (nodes.length === 0) return [];
  const experiment = new Experiment(view, subject.land);
  const { state } = experiment;
  for (const node of nodes) {
    state.remove(node);
    for (const pod of view.podsOn(node.name)) {
      const isUnreplaced = isStatefulPod(pod) || (pod.deletionAt === undefined && !isFinished(pod));
      if (isUnreplaced && facts.pods.includes(pod)) experiment.replace(pod);
      state.remove(pod);
    }
  }
  for (const pod of facts.refused) experiment.enqueue(pod);
  yield* experiment.settle();
  const placed = experiment.fates.filter(({ outcome }) => outcome === 'placed').length;
  if (placed === 0) return [];
  const names = nodes.map(({ name }) => name);
  return [
    {
      action: 'manual',
      title: `Delete ${listed(names)} from the cluster, once sure that ${names.length === 1 ? 'it is' : 'they are'} powered off`,
      command: kubectl(context, 'delete', 'node', ...names),
      outcome: `Then ${counted(placed, 'pod')} can start, which leaves ${describePlacement(subject, state)}. ${describeResult(judgeOutcome(subject, state))}`,
      warnings: ['If a node is only cut off, its pods still run: two copies may then write to the same data.'],
    },
  ];
}
