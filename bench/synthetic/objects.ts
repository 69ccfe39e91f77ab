// What the API server, the scheduler and kubelets add to an object, and change in a pod.
import { randomUUID } from 'node:crypto';

const LONG_AGO = '2026-01-01T00:00:00Z';

export const now = () => `${new Date().toISOString().slice(0, 19)}Z`;

const condition = (type: string, status: string, lastTransitionTime: string) => ({ type, status, lastTransitionTime });

export const bound = (pod, nodeName: string) => ({
  ...pod,
  spec: { ...pod.spec, nodeName },
  status: { phase: 'Pending', conditions: [condition('PodScheduled', 'True', now())] },
});

export function running(pod, startTime = now()) {
  const [scheduled = condition('PodScheduled', 'True', startTime)] = pod.status.conditions.filter(
    ({ type }) => type === 'PodScheduled',
  );
  const started = ['Initialized', 'ContainersReady', 'Ready'].map((type) => condition(type, 'True', startTime));
  const state = { running: { startedAt: startTime } };
  const containerStatuses = pod.spec.containers.map(({ name, image }) => ({
    name,
    image,
    ready: true,
    restartCount: 0,
    state,
  }));
  return { ...pod, status: { phase: 'Running', startTime, conditions: [scheduled, ...started], containerStatuses } };
}

export function refused(pod) {
  const refusal = {
    ...condition('PodScheduled', 'False', now()),
    reason: 'Unschedulable',
    message: 'No node is available',
  };
  return { ...pod, status: { phase: 'Pending', conditions: [refusal] } };
}

export function asStored(object, creationTimestamp = LONG_AGO) {
  const stored = { ...object, metadata: { ...object.metadata, uid: randomUUID(), creationTimestamp } };
  return object.status?.phase === 'Running' ? running(stored, creationTimestamp) : stored;
}
