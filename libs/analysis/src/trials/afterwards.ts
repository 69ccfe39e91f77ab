// What becomes of a mended workload once the autoscalers have run on.
import { autoscalingOf, isDaemonPod, type Autoscaler, type ClusterView, type NodeRecord } from '@bayplan/cluster';
import type { Work } from '@bayplan/common';
import {
  culpritOf,
  isAboutSpreading,
  launchesIn,
  scaleDownCandidatesIn,
  scaleDownsIn,
  scaleDownVerdictsFor,
  type Hold,
  type Launch,
  type ScaleDownEvent,
  type SimulationEvent,
} from '@bayplan/simulator';
import { changesRules, type Change } from '../edits';
import { hasRelapsed, type Judgement } from './judgement';
import { LARGE, unluckyOrdering } from './orderings';
import type { FixSubject } from './subject';

const MAX_REMOVALS = 3;

export type PoolNode = Pick<Launch, 'autoscaler' | 'pool'> & { readonly node: NodeRecord };

export type Afterwards =
  /** `view` is the cluster after that removal. */
  | { readonly outcome: 'undone'; readonly by: ScaleDownEvent; readonly view: ClusterView }
  /** `kept` are the nodes that only the workload's rules hold. */
  | { readonly outcome: 'holds'; readonly autoscalers: readonly Autoscaler[]; readonly kept: readonly PoolNode[] };

/** The nodes that autoscalers added and that took pods, apart from these. */
export function nodesNeededIn(events: readonly SimulationEvent[], otherUids?: ReadonlySet<string>): PoolNode[] {
  const launches = launchesIn(events);
  const used = (launches.length > 0 ? events : []).flatMap((event) =>
    event.type === 'bound' && !isDaemonPod(event.pod) && !otherUids?.has(event.pod.uid) ? event.node : [],
  );
  return launches.filter(({ node }) => used.includes(node.name));
}

function* nodesKept(subject: FixSubject, view: ClusterView): Work<PoolNode[]> {
  const nodes = scaleDownCandidatesIn(view, subject.workload);
  const isOwnRule = (hold: Hold) => {
    const pod = culpritOf(hold);
    return pod !== undefined && subject.owns(pod, view) && isAboutSpreading(hold);
  };
  const verdicts = yield* scaleDownVerdictsFor(view, nodes, { scheduler: subject.context.scheduler, stopsEarly: true });
  const held = verdicts.flatMap(({ node, holds }) => {
    const pool = holds.length > 0 && holds.every(isOwnRule) && autoscalingOf(view).poolOfNode.get(node.name);
    return pool ? { node, pool: pool.name, autoscaler: pool.autoscaler } : [];
  });
  // Without the rule its pods would still need one node.
  return held.slice(0, new Set(subject.podsIn(view).map(({ node }) => node)).size - 1);
}

/** Undefined where no autoscaler owns a node of the workload, or the aim was only to get pods running. */
export function* afterwardsOf(subject: FixSubject, change: Change, mended: Judgement): Work<Afterwards | undefined> {
  const { workload, wantsPodsToRun, facts } = subject;
  let { view } = mended;
  const nodes = wantsPodsToRun || !facts.placement.hasSpread ? [] : scaleDownCandidatesIn(view, workload);
  if (nodes.length === 0) return undefined;
  const { poolOfNode } = autoscalingOf(view);
  const autoscalers = [...new Set(nodes.flatMap(({ name }) => poolOfNode.get(name)?.autoscaler ?? []))];
  for (let left = view.count('Node') > LARGE.nodes ? 1 : MAX_REMOVALS; left > 0; left--) {
    const removal = { type: 'scale-down-nodes', most: 1, workload } as const;
    const simulation = yield* subject.simulate(view, [[removal]], unluckyOrdering(subject, 0));
    const [by] = scaleDownsIn(simulation.events);
    if (!by) break;
    view = simulation.view;
    if (hasRelapsed(subject, mended, view)) return { outcome: 'undone', by, view };
  }
  return { outcome: 'holds', autoscalers, kept: changesRules(change) ? yield* nodesKept(subject, view) : [] };
}
