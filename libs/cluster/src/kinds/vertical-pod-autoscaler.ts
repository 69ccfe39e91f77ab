import { amounts, object, objects, optionalObject, text, texts, type Fields } from '../fields/read';
import { LIST, message } from '../fields/schema';
import { METADATA, readReference, type Metadata, type OwnerRef } from '../parts/metadata';
import type { ResourceList } from '../values/types';
import { defineKind } from './descriptor';

export interface VpaRecord extends Metadata {
  readonly kind: 'VerticalPodAutoscaler';
  readonly target?: OwnerRef;
  /** With `Off` it only recommends. */
  readonly updateMode: string;
  /** The resources that it controls. The container `*` stands for any without a policy of its own. */
  readonly policies: readonly { readonly container: string; readonly resources: readonly string[] }[];
  /** Without their bounds, which move every minute and would fill the history. */
  readonly recommendations: readonly { readonly container: string; readonly target?: ResourceList }[];
}

function controlledBy(policy: Fields): string[] {
  if (text(policy, 'mode') === 'Off') return [];
  return policy['controlledResources'] == null ? ['cpu', 'memory'] : (texts(policy, 'controlledResources') ?? []);
}

const POLICY = message({ containerName: ['text'], mode: ['text'], controlledResources: ['text', LIST] });
const RECOMMENDATION = message({ containerName: ['text'], target: ['quantityMap'] });

const SPEC = message({
  targetRef: [message({ kind: ['text'], name: ['text'], apiVersion: ['text'] })],
  updatePolicy: [message({ updateMode: ['text'] })],
  resourcePolicy: [message({ containerPolicies: [POLICY, LIST] })],
});

const STATUS = message({ recommendation: [message({ containerRecommendations: [RECOMMENDATION, LIST] })] });

export const VERTICAL_POD_AUTOSCALER = defineKind({
  kind: 'VerticalPodAutoscaler',
  group: 'autoscaling.k8s.io',
  versions: ['v1'],
  plural: 'verticalpodautoscalers',
  scope: 'namespace',
  mayBeAbsent: true,
  neededFor: 'leaving alone the requests that a VerticalPodAutoscaler sets',
  fields: message({ metadata: [METADATA], spec: [SPEC], status: [STATUS] }),
  recognisedBy: ['spec.updatePolicy.updateMode', 'spec.resourcePolicy.containerPolicies', 'status.recommendation'],
  fileNames: ['vpa', 'vpas'],
  read(raw, metadata): VpaRecord {
    const [spec, recommendation] = [object(raw, 'spec'), object(object(raw, 'status'), 'recommendation')];
    const target = optionalObject(spec, 'targetRef');
    return {
      kind: 'VerticalPodAutoscaler',
      ...metadata,
      target: target && readReference(target),
      updateMode: text(object(spec, 'updatePolicy'), 'updateMode') || 'Recreate',
      policies: objects(object(spec, 'resourcePolicy'), 'containerPolicies').map((policy) => ({
        container: text(policy, 'containerName') ?? '',
        resources: controlledBy(policy),
      })),
      recommendations: objects(recommendation, 'containerRecommendations').map((item) => ({
        container: text(item, 'containerName') ?? '',
        target: amounts(item, 'target'),
      })),
    };
  },
});
