import { unpackNodes } from '@bayplan/api/explanation-packing';
import { clusterQuery, request } from '../data/api';
import { useCluster } from '../data/cluster';
import { useLive, type Refreshing } from '../data/use-api';

/** Its nodes travel packed, which at full size takes a third of the bytes. */
export function useExplanation(
  podOf: () => { namespace: string; name: string; uid?: string } | undefined,
  refreshing: Refreshing,
) {
  const cluster = useCluster();
  function queryOf() {
    const pod = podOf();
    return (
      pod &&
      clusterQuery(cluster.name, 'pods/{namespace}/{name}/explanation', { ...pod, at: cluster.at, abridge: 'true' })
    );
  }
  return useLive(queryOf, async (query, signal) => unpackNodes(await request(query, { signal })), refreshing);
}
