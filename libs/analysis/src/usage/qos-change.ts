import type { PodSpec } from '@bayplan/cluster';
import { lastingContainers, qosOf } from './containers';

type QosClass = ReturnType<typeof qosOf>;

export interface QosChange {
  from: QosClass;
  to: QosClass;
}

/** The containers to which a kubelet with the static CPU policy gives CPUs of their own. */
const pinnedIn = (spec: PodSpec): string[] =>
  qosOf(spec) === 'Guaranteed'
    ? lastingContainers(spec).flatMap(({ name, requests: { cpu } }) => (cpu && cpu % 1000 === 0 ? name : []))
    : [];

const CONSEQUENCES: Record<QosClass, string> = {
  Guaranteed:
    ', because limits are never lowered. When a node runs out of memory they would be killed sooner, and evicted ' +
    'first if they use more than they request. Lower the limits too if they must stay Guaranteed.',
  BestEffort: ', and would no longer be the first to go when a node runs out of memory.',
  Burstable: ', since their requests would equal their limits. They could not use more than they request.',
};

export function qosChangeOf(before: PodSpec, after: PodSpec): { qosChange: QosChange | null; notes: string[] } {
  const [from, to] = [qosOf(before), qosOf(after)];
  const stillPinned = pinnedIn(after);
  const unpinned = pinnedIn(before).filter((name) => !stillPinned.includes(name));
  return {
    qosChange: from === to ? null : { from, to },
    notes: [
      ...(from === to ? [] : [`Its pods' QoS class would change from ${from} to ${to}${CONSEQUENCES[from]}`]),
      ...unpinned.map((name) => `On a node with the static CPU policy, ${name} would lose its exclusive CPUs.`),
    ],
  };
}
