import {
  controllerOf,
  HOSTNAME_LABEL,
  newestRevision,
  type ClusterView,
  type NodeRecord,
  type Work,
} from '@bayplan/cluster';
import { lastingTaints } from '../../disruption';
import type { Experiment } from '../experiment';
import { daemonPod, wantsNode } from './daemon-pods';

function twinOf(view: ClusterView, like: NodeRecord, firstNumber: number): NodeRecord {
  let number = firstNumber;
  while (view.node(`${like.name}-new-${number}`)) number++;
  const name = `${like.name}-new-${number}`;
  return {
    kind: 'Node',
    uid: `imagined/${name}`,
    namespace: '',
    name,
    labels: { ...like.labels, [HOSTNAME_LABEL]: name },
    allocatable: like.allocatable,
    taints: lastingTaints(like),
    cordoned: false,
    ready: true,
    images: [],
    kubeletVersion: like.kubeletVersion,
  };
}

/** DaemonSet pods take their room first, as they do on a node that is still starting. */
export function* addNodes(experiment: Experiment, like: NodeRecord, count: number): Work<void> {
  const { state } = experiment;
  const nodes: NodeRecord[] = [];
  for (let number = 1; number <= count; number++) {
    const node = twinOf(state, like, number);
    state.put(node);
    nodes.push(node);
    experiment.changedNodes.set(node.name, 'added');
  }
  for (const workload of state.workloads().filter(({ kind }) => kind === 'DaemonSet')) {
    const revision = newestRevision(state, workload);
    const template = controllerOf(state, workload)?.template;
    const runsOnLike = [...state.podsOf(workload)].some(({ node }) => node === like.name);
    for (const node of nodes) {
      if (revision && (template ? wantsNode(template, node) : runsOnLike)) {
        experiment.enqueue(daemonPod(state, workload, revision, node.name));
      }
      yield;
    }
  }
  yield* experiment.settle((pod) => pod.owner?.kind === 'DaemonSet');
  yield* experiment.settle();
}
