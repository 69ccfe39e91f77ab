import type { Batch, FeedChange } from '@bayplan/api/feed';
import type { NamespaceSet } from '@bayplan/common';
import { reportWithin } from '../fleet/cluster-reports';

/** Of what has no namespace only nodes are shown: a volume, for one, is often named after its claim. */
const isWithin = ({ kind, namespace, name }: FeedChange, visible: NamespaceSet) =>
  namespace === null ? kind === 'Node' || (kind === 'Namespace' && visible.has(name)) : visible.has(namespace);

/** A batch that is left empty keeps its number, so that a client sees no gap. */
export function narrowBatch(batch: Batch, wantsChanges: boolean, visible: NamespaceSet): Batch {
  const { changes, cluster } = batch;
  const own = visible.isAll ? changes : changes?.filter((change) => isWithin(change, visible));
  return { ...batch, changes: wantsChanges ? own : undefined, cluster: cluster && reportWithin(cluster, visible) };
}
