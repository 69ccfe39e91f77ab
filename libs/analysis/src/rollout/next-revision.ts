import {
  admitted,
  ANNOTATIONS,
  controllerOf,
  imaginedPod,
  labelOf,
  newestRevision,
  sameContent,
  share,
  type ClusterState,
  type ClusterView,
  type Container,
  type ControllerKind,
  type ControllerRecord,
  type Labels,
  type PodRecord,
  type PodSpec,
  type PodTemplate,
  type Revision,
  type WorkloadRef,
} from '@bayplan/cluster';
import { freshSpec, statefulPod } from '../disruption';

/** A change of a workload's pods that is about to be carried out. */
export interface Rollout {
  readonly workload: WorkloadRef;
  /** As changed. A custom resource has none. */
  readonly controller: ControllerRecord | undefined;
  /** What the pods are to become. */
  readonly revision: Omit<Revision, 'pods'>;
  readonly isNew: (pod: PodRecord) => boolean;
}

const REVISION_LABEL: Partial<Record<ControllerKind, string>> = {
  Deployment: 'pod-template-hash',
  StatefulSet: 'controller-revision-hash',
};

/** The entries that admission added to what the template has. */
const added = <T>(admittedPod: Readonly<Record<string, T>> = {}, template: Readonly<Record<string, T>> = {}) =>
  Object.fromEntries(Object.entries(admittedPod).filter(([key]) => !Object.hasOwn(template, key)));

const orNone = <T>(items: readonly T[]) => (items.length > 0 ? items : undefined);

function nextContainers(
  living: readonly Container[] = [],
  was: readonly Container[] = [],
  now: readonly Container[] = [],
) {
  const named = (containers: readonly Container[], name: string) => containers.find((item) => item.name === name);
  const own = now.map((container) => {
    const [seen, before] = [named(living, container.name), named(was, container.name)];
    return { ...container, requests: { ...added(seen?.requests, before?.requests), ...container.requests } };
  });
  return [...own, ...living.filter(({ name }) => !named(was, name) && !named(now, name))];
}

function priorityOf(
  view: ClusterView,
  className: string | undefined,
  was: PodSpec | undefined,
  living: PodSpec | undefined,
) {
  if (className === was?.priorityClassName) return living?.priority;
  if (className === undefined) return undefined;
  // Priority classes are not read, but any pod of the class shows its value.
  return view.list('Pod').find(({ spec }) => spec.priorityClassName === className)?.spec.priority;
}

/** The pods of a changed template, with what admission added to the present ones: sidecars, defaults, priority. */
export function nextRevision(
  view: ClusterView,
  workload: WorkloadRef,
  template: PodTemplate,
  revisionLabels: Labels = {},
): PodTemplate {
  const living = newestRevision(view, workload);
  const was = controllerOf(view, workload)?.template ?? living;
  const { spec } = template;
  const tolerations = (living?.spec.tolerations ?? []).filter(
    (toleration) => !was?.spec.tolerations?.some((own) => sameContent(own, toleration)),
  );
  const nodeSelector = { ...added(living?.spec.nodeSelector, was?.spec.nodeSelector), ...spec.nodeSelector };
  const labels = share({ ...added(living?.labels, was?.labels), ...template.labels, ...revisionLabels });
  const merged: PodSpec = {
    ...spec,
    containers: nextContainers(living?.spec.containers, was?.spec.containers, spec.containers),
    initContainers: orNone(nextContainers(living?.spec.initContainers, was?.spec.initContainers, spec.initContainers)),
    tolerations: orNone([...(spec.tolerations ?? []), ...tolerations]),
    nodeSelector: Object.keys(nodeSelector).length > 0 ? nodeSelector : undefined,
    overhead:
      spec.overhead ?? (spec.runtimeClassName === living?.spec.runtimeClassName ? living?.spec.overhead : undefined),
    priority: spec.priority ?? priorityOf(view, spec.priorityClassName, was?.spec, living?.spec),
  };
  return { labels, spec: freshSpec(admitted({ labels, spec: share(merged) })) };
}

function newReplicaSet(state: ClusterState, workload: WorkloadRef, deployment: ControllerRecord, hash: string) {
  const numbers = [...state.controllersOf(workload)].map(
    ({ annotations }) => Number(labelOf(annotations, ANNOTATIONS.revision)) || 0,
  );
  const { selector, template } = deployment;
  const name = `${workload.name}-${hash}`;
  const own = { 'pod-template-hash': hash };
  state.put({
    kind: 'ReplicaSet',
    uid: `imagined/${workload.namespace}/${name}`,
    namespace: workload.namespace,
    name,
    labels: own,
    annotations: { [ANNOTATIONS.revision]: String(Math.max(0, ...numbers) + 1) },
    owner: { kind: 'Deployment', name: workload.name },
    replicas: deployment.replicas,
    selector: { ...selector, matchLabels: { ...selector?.matchLabels, ...own } },
    template: template && { ...template, labels: { ...template.labels, ...own } },
  });
  return { kind: 'ReplicaSet', name };
}

/** Stores a new revision with this template, as `kubectl rollout restart` does where the template is the same. */
export function restartOf(
  state: ClusterState,
  workload: WorkloadRef,
  template: PodTemplate,
  changed = controllerOf(state, workload),
): Rollout {
  const hash = `next${state.revision}`;
  const key = changed && REVISION_LABEL[changed.kind];
  const next = nextRevision(state, workload, template, key ? { [key]: hash } : {});
  const controller = changed && {
    ...changed,
    template,
    updateRevision: changed.kind === 'StatefulSet' ? hash : undefined,
  };
  if (controller) state.put(controller);
  const owner =
    controller?.kind === 'Deployment'
      ? newReplicaSet(state, workload, controller, hash)
      : { kind: workload.kind, name: workload.name };
  const old = new Set([...state.podsOf(workload)].map(({ uid }) => uid));
  return { workload, controller, revision: { ...next, owner }, isNew: ({ uid }) => !old.has(uid) };
}

/** Stores the changed controller. With the same template, it only carries on with a rollout that is under way. */
export function rolloutOf(
  state: ClusterState,
  changed: ControllerRecord & { readonly template: PodTemplate },
): Rollout {
  const workload = { namespace: changed.namespace, kind: changed.kind, name: changed.name };
  const isSame = sameContent(controllerOf(state, workload)?.template, changed.template);
  const newest = isSame ? newestRevision(state, workload) : undefined;
  if (!newest) return restartOf(state, workload, changed.template, changed);
  state.put(changed);
  const current = new Set(newest.pods);
  const old = new Set([...state.podsOf(workload)].filter((pod) => !current.has(pod)).map(({ uid }) => uid));
  const revision = { ...newest, spec: freshSpec(newest.spec) };
  return { workload, controller: changed, revision, isNew: ({ uid }) => !old.has(uid) };
}

/** A StatefulSet's pod for an ordinal. A claim that does not exist yet is taken to be provisioned wherever it lands. */
export function ordinalPod(
  view: ClusterView,
  workload: WorkloadRef,
  revision: PodTemplate,
  ordinal: number,
): PodRecord {
  const set = controllerOf(view, workload);
  const own = (set?.claimTemplates ?? [])
    .map((claim) => `${claim}-${workload.name}-${ordinal}`)
    .filter((claim) => view.get('PersistentVolumeClaim', workload.namespace, claim));
  const pod = statefulPod(workload, ordinal, revision, orNone([...own, ...(set?.template?.spec.claims ?? [])]));
  return { ...pod, uid: `${pod.uid}/${view.revision}` };
}

/** A further pod of a revision, under a name that is free. */
export function extraPod(view: ClusterView, workload: WorkloadRef, revision: Rollout['revision']): PodRecord {
  const named = (number: number) => `${revision.owner.name}~new${number}`;
  let number = view.podsOf(workload).size + 1;
  while (view.get('Pod', workload.namespace, named(number))) number++;
  const pod = imaginedPod(workload.namespace, named(number), revision);
  return { ...pod, uid: `${pod.uid}/${view.revision}` };
}
