// Carries a what-if's steps out, once.
import { unbound, workloadKey, type ClusterView, type NodeRecord, type WorkloadRef } from '@bayplan/cluster';
import { UserError, type Work } from '@bayplan/common';
import {
  cordoned,
  nodesLike,
  revisionToScale,
  Simulation,
  type Action,
  type Policy,
  type StartingPoint,
} from '@bayplan/simulator';
import { requireNode, requireTarget } from '../inventory';
import type { AdmittedStep, Change, NodeStep } from './step';
import { nodesOfGroup } from './targets';
import { changeToPool } from './upgrade/new-nodes';
import { replacePool, type ReplacedPool } from './upgrade/replace-pool';

function nodesOf(view: ClusterView, { type, name }: NodeStep): NodeRecord[] {
  if (type === 'lose-zone') return nodesOfGroup(view, 'zone', name);
  return type === 'lose-pool' ? nodesOfGroup(view, 'pool', name) : [requireNode(view, name)];
}

const effectOf = (step: AdmittedStep | undefined) => (step?.type.startsWith('lose-') ? 'loss' : step?.type);

export const isLoss = (steps: readonly AdmittedStep[]): boolean => steps.every((step) => effectOf(step) === 'loss');

function scalable(view: ClusterView, workload: WorkloadRef): WorkloadRef {
  const key = workloadKey(workload);
  if (workload.kind === 'DaemonSet' || workload.kind === 'CronJob') {
    throw new UserError(`${key} cannot be scaled: a ${workload.kind} has no count of replicas.`);
  }
  if (!revisionToScale(view, workload))
    throw new UserError(`${key} has neither a pod nor a template to make pods from.`);
  return workload;
}

function actionFor(view: ClusterView, change: Change, notes: Set<string>): Action {
  if (change.type === 'other') return { type: 'put', records: [change.record] };
  const { kind, namespace, name } = change.record;
  if (change.type === 'controller') {
    if (kind === 'CronJob' && !view.get(kind, namespace, name))
      notes.add(`${workloadKey(change.record)} has no pods until its next run.`);
    return { type: 'apply-workload', controller: change.record, restarts: change.restarts };
  }
  const pod = change.record;
  const old = view.get('Pod', namespace, name);
  if (old) return { type: 'put', records: [{ ...old, labels: { ...old.labels, ...pod.labels } }] };
  return { type: 'create-pods', pods: [{ ...unbound(pod), node: pod.node && requireNode(view, pod.node).name }] };
}

/** Whether, after any nodes that they add first, the steps are one step, one loss, or one series of drains. */
export function isOneMove(steps: readonly AdmittedStep[]): boolean {
  if (steps.some(({ type }) => type === 'replace-pool')) return false;
  const rest = steps.slice(steps.findIndex(({ type }) => type !== 'add-nodes'));
  return rest.length === 1 || ['loss', 'drain'].some((effect) => rest.every((step) => effectOf(step) === effect));
}

/** Like kubectl, it cordons them all first. Unlike kubectl, it lets the cluster settle between one node and the next. */
export function* drainInTurn(simulation: Simulation, nodes: readonly NodeRecord[], doing?: string): Work<void> {
  yield* simulation.run({ type: 'put', records: nodes.map(cordoned) });
  for (const [done, node] of nodes.entries()) {
    if (doing) yield { doing, done, total: nodes.length, unit: 'nodes' };
    yield* simulation.run({ type: 'drain', nodes: [node] });
  }
}

export function* play(
  start: StartingPoint,
  steps: readonly AdmittedStep[],
  policy: Policy,
  notes = new Set<string>(),
  /** With this, it yields its progress. */
  doing?: string,
): Work<{ simulation: Simulation; replacedPools: ReplacedPool[] }> {
  const poolsBeingReplaced = new Map<string, ReturnType<typeof changeToPool>>();
  const simulation = new Simulation(start.view.fork(), { ...policy, poolsBeingReplaced });
  const { view } = simulation;
  if (doing)
    yield {
      doing,
      unit: 'scheduling attempts',
      get done() {
        return simulation.attempts;
      },
    };
  yield* simulation.run({ type: 'retry-when-helped', pods: start.refused });
  const [together, zones] = [new Set<NodeRecord>(), [] as string[]];
  const replacedPools: ReplacedPool[] = [];
  for (const [index, step] of steps.entries()) {
    yield;
    if (step.type === 'add-nodes') {
      const like = requireNode(view, step.like);
      yield* simulation.run({ type: 'add-nodes', nodes: nodesLike(view, like, step.count), like });
    } else if (step.type === 'scale') {
      const workload = scalable(view, requireTarget(view.workloads(), step.workload));
      yield* simulation.run({ type: 'scale', workload, replicas: step.replicas });
    } else if (step.type === 'replace-pool') {
      poolsBeingReplaced.set(step.name, changeToPool(step));
      replacedPools.push(yield* replacePool(simulation, step));
    } else if (step.type === 'change') {
      yield* simulation.run(...step.changes.map((change) => actionFor(view, change, notes)));
    } else {
      for (const node of nodesOf(view, step)) together.add(node);
      if (step.type === 'lose-zone') zones.push(step.name);
      if (effectOf(steps[index + 1]) === effectOf(step)) continue;
      const nodes = [...together];
      yield* step.type === 'drain'
        ? drainInTurn(simulation, nodes)
        : simulation.run({ type: 'lose-nodes', nodes, zones: zones.splice(0) });
      together.clear();
    }
  }
  return { simulation, replacedPools };
}
