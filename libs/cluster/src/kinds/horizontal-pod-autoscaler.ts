import { amount, integer, object, objects, optionalObject, text, type Fields } from '../fields/read';
import { LIST, message } from '../fields/schema';
import { objectFields, readReference, type Metadata, type OwnerRef } from '../parts/metadata';
import { defineKind } from './descriptor';

export interface HpaRecord extends Metadata {
  readonly kind: 'HorizontalPodAutoscaler';
  readonly target: OwnerRef;
  readonly minReplicas: number;
  readonly maxReplicas: number;
  readonly resources: readonly ScaledResource[];
}

interface ScaledResource {
  readonly name: string;
  /** Without one, the metric covers the whole pod. */
  readonly container?: string;
  /** The target, in percent of the request. */
  readonly utilization?: number;
  /** The target for each pod, where it is an amount. */
  readonly averageValue?: number;
  /** Its place in `spec.metrics`, by which a patch finds it. */
  readonly index?: number;
}

const TARGET = message({ averageValue: [3, 'quantity'], averageUtilization: [4, 'int'] });

const METRIC = message({
  resource: [4, message({ name: [1, 'text'], target: [2, TARGET] })],
  containerResource: [7, message({ name: [1, 'text'], target: [2, TARGET], container: [3, 'text'] })],
});

function readScaledResource(source: Fields): ScaledResource {
  const [name, target] = [text(source, 'name') ?? '', object(source, 'target')];
  return {
    name,
    container: text(source, 'container'),
    utilization: integer(target, 'averageUtilization'),
    averageValue: amount(target, 'averageValue', name),
  };
}

function readScaledResources(spec: Fields): HpaRecord['resources'] {
  const metrics = objects(spec, 'metrics');
  // autoscaling/v1 has no metrics, and v2 defaults to CPU.
  if (metrics.length === 0) return [{ name: 'cpu' }];
  return metrics.flatMap((metric, index) => {
    const source = optionalObject(metric, 'resource') ?? optionalObject(metric, 'containerResource');
    return source ? [{ ...readScaledResource(source), index }] : [];
  });
}

export const HORIZONTAL_POD_AUTOSCALER = defineKind({
  kind: 'HorizontalPodAutoscaler',
  group: 'autoscaling',
  versions: ['v2', 'v1'],
  plural: 'horizontalpodautoscalers',
  scope: 'namespace',
  neededFor: 'autoscaler-aware advice on requests',
  fields: objectFields(
    message({
      scaleTargetRef: [1, message({ kind: [1, 'text'], name: [2, 'text'], apiVersion: [3, 'text'] })],
      minReplicas: [2, 'int'],
      maxReplicas: [3, 'int'],
      metrics: [4, METRIC, LIST],
    }),
  ),
  recognisedBy: ['spec.scaleTargetRef'],
  fileNames: ['hpas'],
  addedFields: ['resources.utilization', 'resources.averageValue', 'resources.index'],
  read(raw, metadata): HpaRecord {
    const spec = object(raw, 'spec');
    return {
      kind: 'HorizontalPodAutoscaler',
      ...metadata,
      target: readReference(object(spec, 'scaleTargetRef')),
      minReplicas: integer(spec, 'minReplicas') ?? 1,
      maxReplicas: integer(spec, 'maxReplicas') ?? 1,
      resources: readScaledResources(spec),
    };
  },
});
