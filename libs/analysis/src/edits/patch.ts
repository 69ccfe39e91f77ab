import { isFields, type Container, type Fields, type PodSpec, type ResourceList } from '@bayplan/cluster';
import { compareText, sameContent } from '@bayplan/common';
import { formatQuantity } from '@bayplan/format';
import type { Change } from './change';
import { unlessBlank, unlessEmpty, type Draft } from './draft';

/** The JSON merge patch (RFC 7386) from one object to another. A list is given whole, and null deletes. */
export function difference(before: Fields, after: Fields): Fields {
  const fields = [...new Set([...Object.keys(before), ...Object.keys(after)])].filter(
    (field) => !sameContent(before[field], after[field]),
  );
  return Object.fromEntries(
    fields.map((field) => {
      const [old, value] = [before[field], after[field]];
      return [field, isFields(old) && isFields(value) ? difference(old, value) : (value ?? null)];
    }),
  );
}

export function changedAmounts(before: ResourceList = {}, after: ResourceList = {}): Fields | undefined {
  const changed = Object.entries(after)
    .filter(([resource, amount]) => amount !== before[resource])
    .sort(([a], [b]) => compareText(a, b));
  return unlessBlank(
    Object.fromEntries(changed.map(([resource, amount]) => [resource, formatQuantity(resource, amount)])),
  );
}

/** Records hold only a part of each container, so these need a strategic patch, which finds containers by name. */
function containerPatches(before: readonly Container[] = [], after: readonly Container[] = []) {
  const patches = after.flatMap(({ name, requests, limits, hostPorts = [] }, index) => {
    const old = before[index];
    const resources = unlessBlank({
      requests: changedAmounts(old?.requests, requests),
      limits: changedAmounts(old?.limits, limits),
    });
    const dropped = (old?.hostPorts ?? []).filter((port) => !hostPorts.includes(port));
    const ports = unlessEmpty(dropped.map(({ containerPort }) => ({ containerPort, hostPort: null })));
    return resources || ports ? [{ name, resources, ports }] : [];
  });
  return unlessEmpty(patches);
}

/** Records keep these fields whole and in Kubernetes' shape, so a list that is written back loses nothing. */
function wholeFields({
  nodeSelector,
  affinity,
  tolerations,
  topologySpreadConstraints,
  priorityClassName,
}: PodSpec): Fields {
  return { nodeSelector, affinity, tolerations, topologySpreadConstraints, priorityClassName };
}

function controllerFields({ replicas, strategy }: Draft): Fields {
  const { maxSurge, maxUnavailable, canary, blueGreen } = strategy ?? {};
  if (blueGreen) return { replicas, strategy: { blueGreen } };
  const limits = { maxSurge, maxUnavailable };
  return { replicas, strategy: canary ? { canary: { ...canary, ...limits } } : { rollingUpdate: limits } };
}

export interface Patch {
  readonly type: 'merge' | 'strategic';
  readonly body: Fields;
  /** The part of the body that is for the pods' spec. */
  readonly podSpec: Fields | undefined;
}

/** Kustomize takes any patch of a built-in kind as a strategic one. */
export function patchOf(kind: string, { before, after }: Change, { forKustomize = false } = {}): Patch {
  const [was, is] = [before.spec, after.spec];
  const byName = {
    containers: containerPatches(was.containers, is.containers),
    initContainers: containerPatches(was.initContainers, is.initContainers),
  };
  const type = unlessBlank(byName) ? 'strategic' : 'merge';
  const whole = difference(wholeFields(was), wholeFields(is));
  const constraints = whole['topologySpreadConstraints'];
  const isMerged = type === 'strategic' || (forKustomize && kind !== 'Rollout' && was.topologySpreadConstraints);
  const podSpec = unlessBlank({
    ...whole,
    ...byName,
    resources: unlessBlank({ requests: changedAmounts(was.podRequests, is.podRequests) }),
    // A strategic patch would otherwise merge this list with the old one.
    topologySpreadConstraints:
      isMerged && Array.isArray(constraints) ? [...(constraints as Fields[]), { $patch: 'replace' }] : constraints,
  });
  if (kind === 'Pod') return { type, podSpec, body: { spec: podSpec } };
  const spec = {
    ...difference(controllerFields(before), controllerFields(after)),
    template: podSpec && { spec: podSpec },
  };
  return { type, podSpec, body: { spec: kind === 'CronJob' ? { jobTemplate: { spec } } : spec } };
}

export const touchesContainers = (change: Change): boolean => patchOf('Pod', change).type === 'strategic';
