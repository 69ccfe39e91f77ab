// Fixes that give the pods somewhere to go. They are a person's to decide, since they cost money or end maintenance.
import {
  blockingTaint,
  classOf,
  counted,
  groupBy,
  instanceTypeOf,
  listed,
  poolOf,
  selectsNode,
  zoneOf,
  type ClusterView,
  type NodeRecord,
  type PodRecord,
  type PodSpec,
  type Work,
} from '@bayplan/cluster';
import { lastingTaints, uncordoned } from '../disruption';
import { landerFor } from '../rollout';
import { addNodes, Experiment } from '../simulation';
import { kubectl, type FixContext, type Proposal } from './case';

const MOST_PODS = 20;
const MOST_KINDS = 3;
const MOST_NODES = 5;

const wouldAdmit = (spec: PodSpec, node: NodeRecord) =>
  classOf(node) === 'regular' &&
  selectsNode(spec, node) &&
  !blockingTaint(spec, { ...node, taints: lastingTaints(node) });

function experimentWith(view: ClusterView, pods: readonly PodRecord[], { scheduler }: FixContext): Experiment {
  const experiment = new Experiment(view, landerFor(scheduler));
  for (const pod of pods) experiment.enqueue(pod);
  return experiment;
}

const allPlaced = (experiment: Experiment, pods: readonly PodRecord[]) =>
  !experiment.queued.some((queued) => pods.includes(queued));

function* uncordon(pods: readonly PodRecord[], spec: PodSpec, context: FixContext, what: string): Work<Proposal[]> {
  const nodes = context.view.nodes().filter((node) => node.cordoned && node.ready && wouldAdmit(spec, node));
  if (nodes.length === 0) return [];
  const view = context.view.fork();
  for (const node of nodes) view.put(uncordoned(node));
  const experiment = experimentWith(view, pods, context);
  yield* experiment.settle();
  const used = new Set(experiment.fates.map(({ to }) => to));
  const names = nodes.map(({ name }) => name).filter((name) => used.has(name));
  if (names.length === 0 || !allPlaced(experiment, pods)) return [];
  return [
    {
      action: 'manual',
      title: `Uncordon ${listed(names)}`,
      command: kubectl(context, 'uncordon', ...names),
      outcome: `Then ${what} a node.`,
      warnings: ['Someone cordoned it: make sure that the maintenance is over.'],
    },
  ];
}

function* add(pods: readonly PodRecord[], spec: PodSpec, context: FixContext, what: string): Work<Proposal[]> {
  const { view } = context;
  const fitting = view.nodes().filter((node) => wouldAdmit(spec, node));
  const kinds = groupBy(fitting, (node) =>
    [poolOf(node), zoneOf(node), instanceTypeOf(node), node.allocatable['cpu']].join(),
  );
  const largestFirst = [...kinds.values()]
    .flatMap((alike) => alike.slice(0, 1))
    .sort((a, b) => (b.allocatable['cpu'] ?? 0) - (a.allocatable['cpu'] ?? 0));
  for (const like of largestFirst.slice(0, MOST_KINDS)) {
    const experiment = experimentWith(view, pods, context);
    for (let count = 1, waiting = pods.length; count <= MOST_NODES; count++) {
      yield* addNodes(experiment, like, 1);
      const left = experiment.queued.filter((queued) => pods.includes(queued)).length;
      if (left === waiting) break;
      waiting = left;
      const title = `Add ${counted(count, 'node')} like ${like.name}`;
      if (left === 0)
        return [
          { action: 'manual', title, outcome: `Then ${what} a node, beside the DaemonSet pods that come with it.` },
        ];
      if (count === MOST_NODES) {
        const outcome = `Then ${pods.length - left} of the ${pods.length} pods that were tried find a node; the others need more.`;
        return [{ action: 'manual', title: `Add more than ${counted(count, 'node')} like ${like.name}`, outcome }];
      }
    }
  }
  return [];
}

/** For pods that fit nowhere. Each proposal was seen to place them. */
export function* moreNodes(pending: readonly PodRecord[], context: FixContext, noun = 'pending pod'): Work<Proposal[]> {
  const pods = pending.slice(0, MOST_PODS);
  const spec = pods[0]?.spec;
  if (!spec) return [];
  const some = pods.length < pending.length ? `the first ${pods.length} of ${pending.length}` : `the ${pods.length}`;
  const what = pods.length === 1 ? `the ${noun} finds` : `${some} ${noun}s find`;
  const unaided = experimentWith(context.view, pods, context);
  yield* unaided.settle();
  // Then what keeps them out is not modelled, and more nodes prove nothing.
  if (allPlaced(unaided, pods)) return [];
  return [...(yield* uncordon(pods, spec, context, what)), ...(yield* add(pods, spec, context, what))];
}
