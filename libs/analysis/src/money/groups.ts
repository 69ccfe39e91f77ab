// Who a pod's cost is put down to.
import {
  controllerOf,
  labelOf,
  workloadKey,
  type ClusterView,
  type PodRecord,
  type WorkloadRef,
} from '@bayplan/cluster';

/** `workload`, `namespace`, or `label:` and a label's key. */
export type Grouping = string;

export interface Group {
  /** Null for the pods that lack the label. */
  readonly name: string | null;
  readonly workload: WorkloadRef | null;
}

const LABEL = 'label:';

/** A bare pod stands for itself. A static pod is named after its node, and counts with its likes on other nodes. */
function ownerOf(view: ClusterView, pod: PodRecord): WorkloadRef {
  const suffix = `-${pod.node}`;
  const name = pod.mirror && pod.name.endsWith(suffix) ? pod.name.slice(0, -suffix.length) : pod.name;
  return view.workloadOf(pod) ?? { namespace: pod.namespace, kind: 'Pod', name };
}

/** The workload's own label counts first, then the pod's, and then its namespace's. */
function labelFor(view: ClusterView, pod: PodRecord, key: string): string | null {
  const workload = view.workloadOf(pod);
  const bearers = [workload && controllerOf(view, workload), pod, view.get('Namespace', '', pod.namespace)];
  return bearers.map((bearer) => labelOf(bearer?.labels, key)).find(Boolean) ?? null;
}

export function groupOf(view: ClusterView, pod: PodRecord, by: Grouping): Group {
  if (by.startsWith(LABEL)) return { name: labelFor(view, pod, by.slice(LABEL.length)), workload: null };
  if (by === 'namespace') return { name: pod.namespace, workload: null };
  const workload = ownerOf(view, pod);
  return { name: workloadKey(workload), workload };
}
