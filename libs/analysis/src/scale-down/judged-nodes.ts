import { type ClusterView, type NodeRecord, type PodRecord, type WorkloadRef } from '@bayplan/cluster';
import type { Work } from '@bayplan/common';
import type { SchedulerConfig } from '@bayplan/scheduler';
import { culpritOf, scaleDownJudgeFor, type ScaleDownVerdict } from '@bayplan/simulator';

/** It can be described without its view. */
export interface JudgedNode extends ScaleDownVerdict {
  /** For each of `holds`, the workload that is to blame, if one is. A pod without a workload stands for itself. */
  readonly holders: readonly (WorkloadRef | undefined)[];
}

const holderOf = (view: ClusterView, pod: PodRecord | undefined) =>
  pod && (view.workloadOf(pod) ?? { namespace: pod.namespace, kind: 'Pod', name: pod.name });

export function* judgeNodes(
  view: ClusterView,
  nodes: readonly NodeRecord[],
  scheduler: SchedulerConfig,
): Work<JudgedNode[]> {
  const judge = scaleDownJudgeFor(view, nodes, { scheduler });
  const judged: JudgedNode[] = [];
  for (const node of nodes) {
    yield { doing: 'Judging scale-down', done: judged.length, total: nodes.length, unit: 'nodes' };
    const verdict = yield* judge(node);
    judged.push({ ...verdict, holders: verdict.holds.map((hold) => holderOf(view, culpritOf(hold))) });
  }
  return judged;
}
