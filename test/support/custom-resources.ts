import type { ResourceDescriptor } from '@bayplan/cluster';
import type { KubeApi } from './kube-api';
import { route } from './kube-routes';
import { until } from './until';

const schema = { openAPIV3Schema: { type: 'object', 'x-kubernetes-preserve-unknown-fields': true } };

/** Gives the API server a definition that takes any fields. Kubernetes' own kinds need none. */
export async function installIfCustom(api: KubeApi, descriptor: ResourceDescriptor): Promise<void> {
  const { kind, group, versions, plural, scope } = descriptor;
  if (!group.includes('.') || (group.endsWith('.k8s.io') && kind !== 'VerticalPodAutoscaler')) return;
  await api.request('POST', route('CustomResourceDefinition'), {
    // A group under k8s.io needs the annotation.
    metadata: { name: `${plural}.${group}`, annotations: { 'api-approved.kubernetes.io': 'unapproved, for tests' } },
    spec: {
      group,
      names: { kind, plural },
      scope: scope === 'cluster' ? 'Cluster' : 'Namespaced',
      versions: [{ name: versions[0], served: true, storage: true, schema, subresources: { status: {} } }],
    },
  });
  await until(`${plural} to be served`, () => api.request('GET', route(kind)));
}
