import { DESCRIPTORS } from '@bayplan/cluster';
import type { V1PodTemplateSpec } from '@kubernetes/client-node';
import { installIfCustom } from './custom-resources';
import type { KubeApi } from './kube-api';
import { route, type KubeObject } from './kube-routes';

interface RolloutSpec {
  replicas?: number;
  template?: V1PodTemplateSpec;
  workloadRef?: { name: string };
}

/** Argo's kind, and OpenKruise's of the same name, which `kubectl patch rollout` may then mean. */
export async function installRollouts(api: KubeApi): Promise<void> {
  await installIfCustom(api, DESCRIPTORS.Rollout);
  await installIfCustom(api, { ...DESCRIPTORS.Rollout, group: 'rollouts.kruise.io' });
}

/** Stands in for Argo's controller: gives a Rollout's template a ReplicaSet of full size, and marks it as the stable one. */
export async function startRevision(api: KubeApi, namespace: string, name: string, hash: string): Promise<void> {
  const rollout = await api.get('Rollout', namespace, name);
  const spec: RolloutSpec = rollout.spec ?? {};
  const home: RolloutSpec | undefined = spec.workloadRef
    ? (await api.get('Deployment', namespace, spec.workloadRef.name)).spec
    : spec;
  const labels = { ...home?.template?.metadata?.labels, 'rollouts-pod-template-hash': hash };
  const owner = { apiVersion: 'argoproj.io/v1alpha1', kind: 'Rollout', name, uid: rollout.metadata?.uid ?? '' };
  await api.create<KubeObject>({
    kind: 'ReplicaSet',
    metadata: { namespace, name: `${name}-${hash}`, labels, ownerReferences: [{ ...owner, controller: true }] },
    spec: {
      replicas: spec.replicas,
      selector: { matchLabels: labels },
      template: { ...home?.template, metadata: { labels } },
    },
  });
  const status = { currentPodHash: hash, stableRS: hash };
  await api.request('PUT', `${route('Rollout', namespace, name)}/status`, { ...rollout, status });
}
