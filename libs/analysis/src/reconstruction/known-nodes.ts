// Each node's scrapes, corrected by what today's object proves.
import type { ClusterView, NodeRecord } from '@bayplan/cluster';
import { MINUTE_MS } from '@bayplan/common';
import type { Held, PastBinding, ScrapedNode, Scrapes } from './scraped-past';

/** A state that two scrapes show is taken to have held between them, unless they are further apart than this. */
const MAX_TRUSTED_INTERVAL_MS = 1.1 * MINUTE_MS;

export interface KnownNode extends ScrapedNode {
  /** Undefined where it has gone, or its name has been given to another. */
  readonly today: NodeRecord | undefined;
}

function notReadyOf(node: ScrapedNode, today: NodeRecord | undefined, binding: PastBinding, until: number) {
  const since = today?.readyChangedAt;
  if (!today || since === undefined) return node.notReady;
  if (since < binding.from) return today.ready ? undefined : 'throughout';
  if (!today.ready || since > until) return node.notReady;
  // It became Ready between the two scrapes, and its condition says on which side of the binding.
  if (since >= binding.to) return node.wasNotReadyBefore ? 'throughout' : 'sometimes';
  return node.notReady && 'sometimes';
}

export function knownNodes(view: ClusterView, binding: PastBinding, scrapes: Scrapes): KnownNode[] {
  const isSparse = scrapes.intervalMs > MAX_TRUSTED_INTERVAL_MS;
  const trusted = (held: Held): Held => (isSparse ? 'sometimes' : held);
  return scrapes.nodes.flatMap((node) => {
    const namesake = view.node(node.name);
    if (node.createdAt === undefined || node.createdAt >= binding.to) return [];
    const isSame = (namesake?.createdAt ?? node.createdAt) === node.createdAt;
    // Two nodes cannot have had one name at once, so the series are of another cluster.
    if (!isSame && (namesake?.createdAt ?? 0) < binding.to) return [];
    const today = isSame ? namesake : undefined;
    const notReady = notReadyOf(node, today, binding, scrapes.until);
    return {
      ...node,
      today,
      cordoned: node.cordoned && trusted(node.cordoned),
      notReady: notReady && trusted(notReady),
      taints: node.taints.map(({ taint, held }) => ({ taint, held: trusted(held) })),
    };
  });
}
