import type { Cluster } from '@bayplan/api/clusters';
import type { Fleet } from '@bayplan/api/history';
import type { Overview } from '@bayplan/api/map';
import { clusterUrl, request } from './api';

export type FleetEntry =
  | { readonly here: true; readonly name: string; readonly cluster: Cluster; readonly overview: Overview | undefined }
  | ({ readonly here: false } & Fleet['items'][number]);

/** This process's clusters and then the others in its database. One that does not answer holds back no other. */
export async function loadFleet(signal: AbortSignal): Promise<FleetEntry[]> {
  const [{ items: clusters }, stored] = await Promise.all([
    request<{ items: Cluster[] }>('api/v1/clusters', { signal }),
    request<Fleet>('api/v1/fleet', { signal: AbortSignal.any([signal, AbortSignal.timeout(2000)]) }).catch(
      () => undefined,
    ),
  ]);
  const others = (stored?.items ?? []).filter(({ name }) => !clusters.some((cluster) => cluster.name === name));
  const overviewOf = ({ name }: Cluster) =>
    request<Overview>(clusterUrl(name, 'overview'), { signal }).catch(() => undefined);
  const own = clusters.map(async (cluster): Promise<FleetEntry> => {
    const alone = clusters.length + others.length === 1;
    return { here: true, name: cluster.name, cluster, overview: alone ? undefined : await overviewOf(cluster) };
  });
  return [...(await Promise.all(own)), ...others.map((other): FleetEntry => ({ here: false, ...other }))];
}
