import { isFields } from '@bayplan/cluster';
import type { ApiClient } from '../client/api-client';
import { causeOf, statusOf } from '../client/faults';
import { UsageCollector, type MetricsKind } from '../metrics';
import type { UsageReading } from '../other-usage';
import { readJsonList } from './resource-api';

/** They have the same fields. Kubernetes 1.37 added v1, and few servers have it yet. */
const METRICS_VERSIONS = ['v1beta1', 'v1'] as const;
const METRICS_SILENCE_MS = 20_000;

/** Opens the list of `nodes` or `pods`, in whichever version the cluster serves. */
export function openMetrics(
  client: ApiClient,
  plural: string,
  request: Omit<Parameters<ApiClient['open']>[0], 'path'>,
) {
  const open = (version: string) => client.open({ ...request, path: `/apis/metrics.k8s.io/${version}/${plural}` });
  return open(METRICS_VERSIONS[0]).catch((error: unknown) => {
    if (statusOf(error) !== 404) throw error;
    return open(METRICS_VERSIONS[1]);
  });
}

export function whyNoMetrics(error: unknown): string {
  if (statusOf(error) === 404) return 'the cluster has no metrics API, which metrics-server provides';
  if (statusOf(error) === 403) return 'reading metrics.k8s.io is forbidden';
  return statusOf(error) === 503 ? 'the metrics API is unavailable (503)' : causeOf(error);
}

export async function readUsage(client: ApiClient, signal?: AbortSignal): Promise<UsageReading> {
  const collector = new UsageCollector();
  const read = async (kind: MetricsKind, plural: string) => {
    try {
      const { body } = await openMetrics(client, plural, {
        silenceMs: METRICS_SILENCE_MS,
        signal,
        urgency: 'background',
      });
      await readJsonList(body, (raw) => isFields(raw) && collector.add(kind, raw));
      return undefined;
    } catch (error) {
      return whyNoMetrics(error);
    }
  };
  const [nodes, pods] = await Promise.all([read('NodeMetrics', 'nodes'), read('PodMetrics', 'pods')]);
  const subject = nodes && pods ? 'Usage' : nodes ? 'The usage of nodes' : 'The usage of pods';
  const cause = nodes ?? pods;
  return { sample: collector.sample(Date.now()), problem: cause && `${subject} is unknown: ${cause}.` };
}
