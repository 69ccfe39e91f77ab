import { byName, isActive, type NodeRecord, type PodRecord, type Work } from '@bayplan/cluster';
import { belongsToNode, cordoned, describeRefusal, evictionOf, isReplaced } from '../../disruption';
import type { Experiment } from '../experiment';
import { whyNotReplaced } from './not-replaced';

/** Whether the eviction API lets the pod go. */
function evict(experiment: Experiment, pod: PodRecord): boolean {
  const eviction = evictionOf(experiment.state, pod);
  if (eviction.outcome !== 'allowed') {
    const budgets = eviction.outcome === 'refused' ? [eviction.status.budget] : eviction.budgets;
    const reason = `It cannot be evicted: ${describeRefusal(eviction)}.`;
    experiment.record(pod, { outcome: 'blocked', reason, budgets: budgets.map(({ name }) => name) });
    return false;
  }
  if (isReplaced(pod)) {
    experiment.replace(pod);
    experiment.state.remove(pod);
  } else {
    experiment.remove(pod, whyNotReplaced(pod));
  }
  return true;
}

/** As `kubectl drain` does: it cordons them all, and repeats refused evictions while replacements start. */
export function* drainNodes(experiment: Experiment, nodes: readonly NodeRecord[]): Work<void> {
  const { state, notes, changedNodes } = experiment;
  for (const node of nodes) {
    state.put(cordoned(node));
    if (changedNodes.get(node.name) !== 'lost') changedNodes.set(node.name, 'drained');
    if (!node.ready) notes.add(`${node.name} is not Ready, so its pods cannot end, and a real drain waits for them.`);
  }
  let staying = nodes
    .flatMap(({ name }) => [...state.podsOn(name)])
    .filter((pod) => isActive(pod) && !belongsToNode(pod))
    .sort(byName);
  if (staying.some((pod) => !pod.owner)) notes.add('kubectl drain needs --force for pods without a controller.');
  if (staying.some(({ spec }) => spec.localStorage)) {
    notes.add(
      'Data in emptyDir and hostPath volumes does not move; kubectl drain needs --delete-emptydir-data for the former.',
    );
  }
  if (state.info?.unreadKinds.includes('PodDisruptionBudget')) {
    notes.add('Disruption budgets were not read, so any that would block the drain are missed.');
  }
  for (let before = Infinity; staying.length > 0 && staying.length < before;) {
    before = staying.length;
    const refused: PodRecord[] = [];
    for (const pod of staying) {
      if (!evict(experiment, pod)) refused.push(pod);
      yield;
    }
    staying = refused;
    experiment.measureLowPoint();
    yield* experiment.settle();
  }
}
