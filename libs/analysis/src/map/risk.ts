import { priorityOf, type ClusterView, type PodRecord } from '@bayplan/cluster';
import { EVERY_NAMESPACE, type Work } from '@bayplan/common';
import { isAtLeast, type JudgedFinding, type Severity } from '../findings';

/** The severity of the worst finding that concerns each node and each bound pod. */
interface Risks {
  readonly nodes: ReadonlyMap<string, Severity>;
  readonly pods: ReadonlyMap<PodRecord, Severity>;
}

function raise<Key>(risks: Map<Key, Severity>, key: Key, severity: Severity): void {
  if (isAtLeast(severity, risks.get(key) ?? 'info')) risks.set(key, severity);
}

export function* risksOf(
  view: ClusterView,
  findings: readonly JudgedFinding[],
  visible = EVERY_NAMESPACE,
): Work<Risks> {
  const nodes = new Map<string, Severity>();
  const pods = new Map<PodRecord, Severity>();
  for (const { severity, namespace, node, evidence } of findings) {
    if (namespace !== null && !visible.has(namespace)) continue;
    for (const name of node ? [node] : (evidence.nodes ?? [])) raise(nodes, name, severity);
    for (const name of evidence.pods ?? []) {
      const pod = view.get('Pod', namespace ?? '', name);
      // A placeholder is meant to give way, so nothing about it is at risk.
      if (!pod?.node || priorityOf(pod) < 0) continue;
      raise(pods, pod, severity);
      raise(nodes, pod.node, severity);
    }
    yield;
  }
  return { nodes, pods };
}
