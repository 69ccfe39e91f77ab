import { simulationRequestSchema, type Simulation } from '@bayplan/api/simulation';
import {
  apartFromOthers,
  describeStack,
  groupNodesAdded,
  tallyOf,
  troublesOf,
  waitsForNodes,
} from '@bayplan/api/simulation-digest';
import { objectKey } from '@bayplan/cluster';
import { counted, formatCount, listed } from '@bayplan/format';
import { line, list } from './text';
import { atInput, defineTool } from './tool';

const MAX_WORKLOADS = 8;
const MAX_LINES = 5;

const describeWorkload = (workload: Simulation['workloads'][number]): string =>
  line(
    `${objectKey(workload)} has ${counted(workload.replicasBefore, 'replica')} before, ${workload.replicasAtWorst} at worst, and ${workload.replicasAfter} after.`,
    workload.rolloutHangs && 'Its rollout never finishes.',
    workload.jobFails && 'The Job fails.',
  );

function describeNodesAdded({ count, instanceType, pool, zone }: ReturnType<typeof groupNodesAdded>[number]): string {
  return `${counted(count, 'node')}${instanceType ? ` of type ${instanceType}` : ''} in the pool ${pool}${zone ? `, in ${zone}` : ''}.`;
}

export const whatIf = defineTool({
  name: 'what_if',
  title: 'What if',
  description:
    'What would happen to the workloads after some steps: losing a node, a zone or a pool, a drain, new nodes, an ' +
    'upgrade of a pool, scaling, a patch or a manifest. It is only simulated, and nothing is changed.',
  input: { ...simulationRequestSchema.shape, at: atInput },
  async answer(ask, { steps, autoscalers, at }) {
    const simulation = await ask('POST simulations', { at }, { steps, autoscalers });
    const { verdict, summary, workloads, pods, nodesAdded, upgrade, money, notes } = simulation;
    const [touched] = apartFromOthers(
      workloads.filter(({ kind, stranded, preempted }) => kind !== 'DaemonSet' || stranded + preempted > 0),
    );
    const troubles = troublesOf(pods).map(({ titles, reason }) => line(`${listed(titles)}.`, reason));
    const pinned = (upgrade?.pinned ?? []).map(({ workload, message }) => `${objectKey(workload)}: ${message}`);
    const stacked = (upgrade?.stacked ?? []).map((stack) => `${objectKey(stack.workload)}: ${describeStack(stack)}`);
    return [
      line(`Verdict: ${verdict}${waitsForNodes(verdict, nodesAdded.length) ? ', once nodes have come' : ''}.`, summary),
      line(...tallyOf(simulation).map(({ label, count }) => `${label}: ${formatCount(count)}.`)),
      list('Workloads, worst first:', touched.map(describeWorkload), MAX_WORKLOADS, 'workload'),
      list('Why:', troubles, MAX_LINES, 'reason'),
      list('Pinned to the old nodes:', pinned, MAX_LINES, 'workload'),
      list('Replicas that end up together:', stacked, MAX_LINES, 'workload'),
      list('Autoscalers add:', groupNodesAdded(nodesAdded).map(describeNodesAdded), MAX_LINES, 'group'),
      line(money?.message),
      list('What the simulation assumes or leaves out:', notes, MAX_LINES, 'note'),
    ];
  },
});
