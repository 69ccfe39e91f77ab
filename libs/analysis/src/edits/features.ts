import { memoiseByPart, type ClusterView } from '@bayplan/cluster';

/** The first minor version of Kubernetes in which each field is on by default. An older API server drops it silently. */
const SINCE = { nodeTaintsPolicy: 26, spreadLabelKeys: 27, affinityLabelKeys: 31 } as const;

const minorOf = (version: string | undefined) => Number(/^v?1\.(\d+)/.exec(version ?? '')?.[1] ?? 0);

const newestKubeletAmong = memoiseByPart(
  ({ kubeletVersion }) => kubeletVersion,
  (nodes) => nodes.reduce((most, node) => Math.max(most, minorOf(node.kubeletVersion)), 0),
);

/** An API server is at least as new as its kubelets. Where nothing tells the version, it is taken to be recent. */
export function supports(view: ClusterView, feature: keyof typeof SINCE): boolean {
  const minor = minorOf(view.info?.version) || newestKubeletAmong(view.nodes());
  return minor === 0 || minor >= SINCE[feature];
}
