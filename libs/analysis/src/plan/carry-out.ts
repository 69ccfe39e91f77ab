import { workloadKey, type ClusterView, type WorkloadRef } from '@bayplan/cluster';
import type { Work } from '@bayplan/common';
import { bindingsIn, Simulation, victimsIn } from '@bayplan/simulator';
import { actionsOf, changeOf, podsDeletedBy, replacesPods } from '../edits';
import {
  FixSubject,
  hangs,
  judgeOutcome,
  nodesNeededIn,
  podsMovedBy,
  rivalsFor,
  unluckyOrdering,
  worseOf,
  type Judgement,
  type Success,
} from '../trials';
import { harmIn, workloadsTouchedIn } from './disruption';
import type { Futures } from './futures';
import type { Offer } from './objections';
import type { Setting } from './setting';

/** A fix that worked in every future. */
export interface CarriedOut {
  readonly futures: Futures;
  readonly touched: readonly WorkloadRef[];
  /** Those that lose a pod to preemption, in any future. */
  readonly preempted: readonly WorkloadRef[];
  /** At its worst, over its own trial and the futures. */
  readonly success: Success;
}

const DEPENDS = 'Whether its fix works depends on where the pods of earlier steps land.';

/** Equal for two runs from one view that leave the same workloads on the same nodes. */
function layoutOf(before: ClusterView, { view, events }: Simulation): string {
  const moves = events.flatMap((event) => {
    if (event.type === 'node-added') return `node ${event.node.name}`;
    if (!('pod' in event)) return [];
    const { namespace, name, uid, owner } = event.pod;
    const [was, is] = [before.get('Pod', namespace, name), view.get('Pod', namespace, name)];
    if (event.type === 'bound')
      return is?.uid === uid ? `${namespace} ${owner?.name} ${is.spec.claims?.join()} ${is.node}` : [];
    return (event.type === 'deleted' || event.type === 'preempted') && was?.uid === uid ? `gone ${uid}` : [];
  });
  return moves.sort().join();
}

const longer = <T>(a: readonly T[], b: readonly T[]) => (b.length > a.length ? b : a);

/** Runs the fix once in each future. `turn` varies the ordering that a future gets. A string says why it fails. */
export function* carryOut(setting: Setting, futures: Futures, offer: Offer, turn: number): Work<CarriedOut | string> {
  const { workload, context, finding } = offer.subject;
  const runs = new Map<ClusterView, { subject: FixSubject; byLayout: Map<string, Judgement> }>();
  const [next, touched, nodes] = [[] as ClusterView[], new Map<string, WorkloadRef>(), new Set<string>()];
  let { success } = offer;
  const preempted = success.victims.flatMap((pod) => offer.subject.view.workloadOf(pod) ?? []);
  for (const [index, view] of futures.entries()) {
    const run = runs.get(view) ?? {
      subject: new FixSubject(workload, { ...context, view }, finding),
      byLayout: new Map(),
    };
    runs.set(view, run);
    const { subject, byLayout } = run;
    const change = changeOf(subject, success.change.edits);
    if (podsDeletedBy(change).some((pod) => view.get('Pod', pod.namespace, pod.name)?.uid !== pod.uid)) return DEPENDS;

    const [state, rivals] = [view.fork(), rivalsFor(subject, change)];
    const ordering = unluckyOrdering(subject, (index + turn) % futures.length, replacesPods(change))(state);
    const simulation = new Simulation(state, { scheduler: context.scheduler, messages: false, ...ordering });
    yield* simulation.run({ type: 'schedule-pending', pods: rivals }, ...actionsOf(subject, change));
    if (hangs(subject, simulation)) return DEPENDS;
    const harm = harmIn(setting, view, simulation);
    if (harm) return `Its fix would ${harm}.`;

    const layout = layoutOf(view, simulation);
    const judgement: Judgement = byLayout.get(layout) ?? judgeOutcome(subject, simulation.view);
    if (judgement.result === 'no-better') return DEPENDS;
    byLayout.set(layout, judgement);
    next.push(judgement.view);

    const bindings = bindingsIn(simulation.events);
    for (const node of podsMovedBy(subject, change, simulation).flatMap((uid) => bindings.get(uid) ?? []))
      nodes.add(node);
    for (const each of [workload, ...workloadsTouchedIn(view, simulation)]) touched.set(workloadKey(each), each);
    const victims = victimsIn(simulation.events);
    preempted.push(...victims.flatMap((pod) => view.workloadOf(pod) ?? []));
    success = {
      ...success,
      worst: worseOf(success.worst, judgement),
      fewestReady: Math.min(success.fewestReady, simulation.fewestReplicas(workload).ready),
      victims: longer(success.victims, victims),
      launched: longer(success.launched, nodesNeededIn(simulation.events, new Set(rivals.map(({ uid }) => uid)))),
    };
  }
  const landings = [...new Set([...success.nodes, ...nodes])].sort();
  return { futures: next, touched: [...touched.values()], preempted, success: { ...success, nodes: landings } };
}
