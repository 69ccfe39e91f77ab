import { readFileSync } from 'node:fs';
import https from 'node:https';
import type { V1Container, V1Pod } from '@kubernetes/client-node';
import type { ControlPlane } from './control-plane';
import { kubeTime } from './kubelets';
import { listen } from './ports';
import { until } from './until';

const GROUP = 'metrics.k8s.io';
const API_VERSION = `${GROUP}/v1beta1`;
const API_SERVICE = `v1beta1.${GROUP}`;
const SERVICE = { namespace: 'kube-system', name: 'metrics-server' };

const DISCOVERY = {
  apiVersion: 'v1',
  kind: 'APIResourceList',
  groupVersion: API_VERSION,
  resources: [
    { name: 'nodes', singularName: '', kind: 'NodeMetrics', namespaced: false, verbs: ['get', 'list'] },
    { name: 'pods', singularName: '', kind: 'PodMetrics', namespaced: true, verbs: ['get', 'list'] },
  ],
};

interface Usage {
  cpuMillis: number;
  memoryBytes: number;
}

type UsageOf = (pod: V1Pod, container: V1Container) => Usage;

export interface MetricsApi {
  /** While true it answers 503, like a metrics-server that is down. */
  failing: boolean;
  /** Takes the API out of the cluster. It can be started again. */
  remove(): Promise<void>;
}

/** In metrics-server's own units. */
function total(usages: Usage[]) {
  const sum = (field: keyof Usage) => usages.reduce((soFar, usage) => soFar + usage[field], 0);
  return { cpu: `${Math.round(sum('cpuMillis') * 1e6)}n`, memory: `${Math.round(sum('memoryBytes') / 1024)}Ki` };
}

async function answer(plane: ControlPlane, usageOf: UsageOf, path: string): Promise<object | undefined> {
  if (path === `/apis/${API_VERSION}`) return DISCOVERY;
  const [, namespace, resource] = /\/v1beta1(?:\/namespaces\/([^/]+))?\/(nodes|pods)$/.exec(path) ?? [];
  if (!resource) return undefined;
  const running = (await plane.list('Pod', namespace)).filter((pod) => pod.status?.phase === 'Running');
  const sample = { timestamp: kubeTime(), window: '15s' };
  if (resource === 'pods') {
    const items = running.map((pod) => ({
      metadata: { namespace: pod.metadata?.namespace, name: pod.metadata?.name },
      ...sample,
      containers: pod.spec?.containers.map((container) => ({
        name: container.name,
        usage: total([usageOf(pod, container)]),
      })),
    }));
    return { apiVersion: API_VERSION, kind: 'PodMetricsList', metadata: {}, items };
  }
  const items = (await plane.list('Node')).map(({ metadata }) => {
    const pods = running.filter((pod) => pod.spec?.nodeName === metadata?.name);
    const usages = pods.flatMap((pod) => pod.spec?.containers.map((container) => usageOf(pod, container)) ?? []);
    return { metadata: { name: metadata?.name }, ...sample, usage: total(usages) };
  });
  return { apiVersion: API_VERSION, kind: 'NodeMetricsList', metadata: {}, items };
}

/** Plays metrics-server behind the real aggregation layer, until the control plane stops. */
export async function startMetricsApi(plane: ControlPlane, usageOf: UsageOf): Promise<MetricsApi> {
  const tls = { cert: readFileSync(plane.caFile), key: readFileSync(plane.caFile.replace(/crt$/, 'key')) };
  const server = https.createServer(tls, (request, response) => {
    const reply = (status: number, body = {}) =>
      response.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify(body));
    if (metrics.failing) return void reply(503);
    answer(plane, usageOf, request.url?.split('?')[0] ?? '').then(
      (body) => reply(body ? 200 : 404, body),
      () => reply(500),
    );
  });
  const close = () => server.close().closeAllConnections();
  const metrics: MetricsApi = {
    failing: false,
    async remove() {
      await plane.remove('APIService', undefined, API_SERVICE);
      await plane.remove('Service', SERVICE.namespace, SERVICE.name);
      close();
    },
  };
  const port = await listen(server);
  plane.onStop(close);

  // An ExternalName is the one kind of Service that can lead the API server to loopback.
  await plane.create({
    apiVersion: 'v1',
    kind: 'Service',
    metadata: SERVICE,
    spec: { type: 'ExternalName', externalName: 'localhost' },
  });
  await plane.create({
    apiVersion: 'apiregistration.k8s.io/v1',
    kind: 'APIService',
    metadata: { name: API_SERVICE },
    spec: {
      group: GROUP,
      version: 'v1beta1',
      groupPriorityMinimum: 100,
      versionPriority: 100,
      service: { ...SERVICE, port },
      insecureSkipTLSVerify: true,
    },
  });
  await until('the metrics API to be served', () => plane.request('GET', `/apis/${API_VERSION}/nodes`));
  return metrics;
}
