import type { PodRecord } from '@bayplan/cluster';
import type { Work } from '@bayplan/common';
import { actionsOf, type Change } from '../edits';
import { describeSuccess, proposalsForPending, successesIn, type Miss } from '../fixes';
import { FixSubject, type FixContext } from '../trials';
import type { Remedy } from './explanation';

const NEW_NODE = '(new node)';

/** The nodes that fit when the change has been made, and the scheduler first finds any for one of the pods. */
function* feasibleAfter(subject: FixSubject, change: Change): Work<readonly string[]> {
  let feasible: readonly string[] = [];
  yield* subject.simulate(subject.view, [actionsOf(subject, change)], (state) => ({
    candidates(fit, pod) {
      if (feasible.length === 0 && subject.owns(pod, state)) feasible = fit.feasible();
      return fit.best({ sample: true });
    },
  }));
  return feasible;
}

/** The smallest changes that let the pod run, smallest first. Each was carried out in the simulator, by the pod's controller. */
export function* remediesFor(pod: PodRecord, misses: readonly Miss[], context: FixContext): Work<Remedy[]> {
  const { view } = context;
  const workload = view.workloadOf(pod) ?? { namespace: pod.namespace, kind: 'Pod', name: pod.name };
  const subject = new FixSubject(workload, context);
  const remedies: Remedy[] = [];
  for (const success of successesIn(yield* proposalsForPending(subject, pod, misses))) {
    const feasible = yield* feasibleAfter(subject, success.change);
    const { title, command, yaml, outcome, costs, warnings, money } = describeSuccess(subject, success);
    const node = feasible.find((name) => view.node(name)) ?? NEW_NODE;
    // Asking for fewer replicas places no pod.
    const place = feasible.length > 0 ? node : '';
    remedies.push({
      message: `${title}.`,
      node: place,
      feasibleNodes: feasible.length,
      command,
      yaml,
      outcome,
      costs: [...costs],
      warnings: [...warnings],
      money,
    });
  }
  return remedies;
}
