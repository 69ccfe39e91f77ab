import {
  formatSelector,
  hasLabels,
  isController,
  type ClusterRecord,
  type Container,
  type ControllerRecord,
  type LabelSelector,
  type PodSpec,
} from '@bayplan/cluster';
import { sameContent } from '@bayplan/common';
import type { Problem } from './rules/problems';

/** Paths, each with whether it changes. */
type Changes = Readonly<Record<string, boolean>>;

const under = (path: string, changes: Changes): Changes =>
  Object.fromEntries(Object.entries(changes).map(([part, isChanged]) => [`${path}.${part}`, isChanged]));

/** Admission adds to what a manifest gives, so only that can be compared. */
const lacks = (held: object | undefined, given: object | undefined) =>
  !hasLabels((held ?? {}) as Record<string, string>, given as Record<string, string> | undefined);

function containerChanges(list: string, held: readonly Container[] = [], given: readonly Container[] = []) {
  const byName = new Map(held.map((container) => [container.name, container]));
  return given.map(({ name, image, requests, limits }, index) => {
    const old = byName.get(name);
    const resources = lacks(old?.requests, requests) || lacks(old?.limits, limits);
    return { path: `${list}[${index}]`, name: !old, image: old?.image !== image, resources: Boolean(old) && resources };
  });
}

const containersOf = (held: PodSpec, given: PodSpec) => [
  ...containerChanges('containers', held.containers, given.containers),
  ...containerChanges('initContainers', held.initContainers, given.initContainers),
];

const changesIn = (containers: ReturnType<typeof containersOf>, ...fields: ('name' | 'image' | 'resources')[]) =>
  Object.fromEntries(containers.flatMap((own) => fields.map((field) => [`${own.path}.${field}`, own[field]])));

/** The API server writes label keys into a pod's selectors, so those are not compared. */
const outline = (rules: unknown) =>
  JSON.stringify(rules ?? null, (key, value: unknown) => (key === 'labelSelector' ? undefined : value));

const ruleChanges = (held: PodSpec, given: PodSpec): Changes => ({
  nodeSelector: lacks(held.nodeSelector, given.nodeSelector),
  affinity: given.affinity !== undefined && outline(held.affinity) !== outline(given.affinity),
  topologySpreadConstraints:
    given.topologySpreadConstraints !== undefined &&
    outline(held.topologySpreadConstraints) !== outline(given.topologySpreadConstraints),
});

/** Where its pods may go can change until a suspended Job starts. */
function jobChanges(held: ControllerRecord, given: ControllerRecord): Changes {
  const [before, after] = [held.template, given.template];
  if (!before || !after) return {};
  const containers = changesIn(containersOf(before.spec, after.spec), 'name', 'image', 'resources');
  if (held.paused) return under('spec.template.spec', containers);
  return {
    'spec.template.metadata.labels': lacks(before.labels, after.labels),
    ...under('spec.template.spec', {
      ...containers,
      ...ruleChanges(before.spec, after.spec),
      tolerations: !sameContent(before.spec.tolerations, after.spec.tolerations),
    }),
  };
}

const selectorText = (selector: LabelSelector) =>
  JSON.stringify([
    Object.entries(selector.matchLabels ?? {})
      .map(String)
      .sort(),
    selector.matchExpressions,
  ]);

const differs = (held: unknown, given: unknown) =>
  held !== undefined && given !== undefined && !sameContent(held, given);

function controllerChanges(held: ControllerRecord, given: ControllerRecord): Changes {
  const { selector } = given;
  return {
    'spec.selector':
      held.kind !== 'ReplicationController' &&
      held.kind !== 'Rollout' &&
      Boolean(held.selector && selector && selectorText(held.selector) !== selectorText(selector)),
    'spec.podManagementPolicy': held.parallelPodManagement !== given.parallelPodManagement,
    'spec.volumeClaimTemplates':
      !sameContent(held.claimTemplates, given.claimTemplates) || differs(held.claimSpecs, given.claimSpecs),
    ...(held.kind === 'Job' && jobChanges(held, given)),
  };
}

function changesOf(held: ClusterRecord, given: ClusterRecord): Changes {
  if (isController(held) && isController(given)) return controllerChanges(held, given);
  if (held.kind === 'Pod' && given.kind === 'Pod') {
    return under('spec', {
      nodeName: given.node !== undefined && given.node !== held.node,
      ...changesIn(containersOf(held.spec, given.spec), 'name', 'resources'),
      ...(!held.spec.schedulingGates && ruleChanges(held.spec, given.spec)),
    });
  }
  if (held.kind === 'PersistentVolumeClaim' && given.kind === 'PersistentVolumeClaim') {
    return under('spec', {
      accessModes: differs(held.accessModes, given.accessModes),
      storageClassName: differs(held.storageClassName, given.storageClassName),
      volumeName: differs(held.volumeName, given.volumeName),
    });
  }
  if (held.kind === 'PersistentVolume' && given.kind === 'PersistentVolume') {
    return { 'spec.nodeAffinity': differs(held.nodeAffinity, given.nodeAffinity) };
  }
  if (held.kind === 'PriorityClass' && given.kind === 'PriorityClass') {
    return { value: held.value !== given.value, preemptionPolicy: held.neverPreempts !== given.neverPreempts };
  }
  const isClass = held.kind === 'StorageClass' && given.kind === 'StorageClass';
  return { volumeBindingMode: isClass && held.waitsForFirstConsumer !== given.waitsForFirstConsumer };
}

/** The immutable fields that an update changes, as far as records show them. */
export function updateProblems(held: ClusterRecord, given: ClusterRecord): Problem[] {
  const now = (path: string) =>
    path === 'spec.selector' && isController(held) && held.selector ? `; it is ${formatSelector(held.selector)}` : '';
  return Object.entries(changesOf(held, given)).flatMap(([path, isChanged]) =>
    isChanged ? { path, message: `cannot be changed${now(path)}` } : [],
  );
}
