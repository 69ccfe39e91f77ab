import type { Cluster } from '@bayplan/api/clusters';
import { request } from './api';
import { useLoader } from './resource';

export const useClusters = () =>
  useLoader(
    () => 'api/v1/clusters',
    async (url, signal) => (await request<{ items: Cluster[] }>(url, { signal })).items,
  );
