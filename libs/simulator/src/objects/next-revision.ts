import {
  admitted,
  ANNOTATIONS,
  controllerOf,
  imaginedPod,
  isActive,
  keptFromStable,
  labelOf,
  labelsBeforeBinding,
  newestRevision,
  referentOf,
  roleLabelsOf,
  ROLLOUTS_HASH,
  share,
  templateHashOf,
  updatedPod,
  type ClusterView,
  type Container,
  type ControllerRecord,
  type Labels,
  type PodRecord,
  type PodSpec,
  type PodTemplate,
  type Revision,
  type WorkloadRef,
} from '@bayplan/cluster';
import { sameContent } from '@bayplan/common';
import { withPriorityOfPeers } from './priority';
import { freshSpec, ordinalOf, statefulPod } from './replacement';

/** A change of a workload's pods that is about to be carried out. */
export interface Rollout {
  readonly workload: WorkloadRef;
  /** As changed. A custom resource has none. */
  readonly controller: ControllerRecord | undefined;
  /** What the pods are to become. */
  readonly revision: Omit<Revision, 'pods'>;
  /** The UIDs of the pods to be replaced. */
  readonly old: ReadonlySet<string>;
  /** The controller and its new ReplicaSet, to be stored. */
  readonly records: readonly ControllerRecord[];
  /** An Argo Rollout's restart, in which each pod stays in its revision. */
  readonly isInPlace?: true;
}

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
    return {
      ...container,
      requests: { ...added(seen?.requests, before?.requests), ...container.requests },
      limits: { ...added(seen?.limits, before?.limits), ...container.limits },
    };
  });
  return [...own, ...living.filter(({ name }) => !named(was, name) && !named(now, name))];
}

/** The pods of a changed template, with what admission added to the present ones: sidecars, defaults, priority. */
export function nextRevision(
  view: ClusterView,
  workload: WorkloadRef,
  template: PodTemplate,
  revisionLabels: Labels = {},
): PodTemplate {
  const living = newestRevision(view, workload);
  // A Rollout's template may be ahead of its pods: its update was aborted, or its referent has been changed.
  const set =
    workload.kind === 'Rollout' ? view.get('ReplicaSet', workload.namespace, living?.owner.name ?? '') : undefined;
  const was = (set ?? controllerOf(view, workload))?.template ?? living;
  const { spec } = template;
  const tolerations = (living?.spec.tolerations ?? []).filter(
    (toleration) => !was?.spec.tolerations?.some((own) => sameContent(own, toleration)),
  );
  const nodeSelector = { ...added(living?.spec.nodeSelector, was?.spec.nodeSelector), ...spec.nodeSelector };
  const labels = share({ ...added(living?.labels, was?.labels), ...template.labels, ...revisionLabels });
  const sameClass = spec.priorityClassName === was?.spec.priorityClassName ? living?.spec : undefined;
  const merged: PodSpec = {
    ...spec,
    containers: nextContainers(living?.spec.containers, was?.spec.containers, spec.containers),
    initContainers: orNone(nextContainers(living?.spec.initContainers, was?.spec.initContainers, spec.initContainers)),
    tolerations: orNone([...(spec.tolerations ?? []), ...tolerations]),
    nodeSelector: Object.keys(nodeSelector).length > 0 ? nodeSelector : undefined,
    overhead:
      spec.overhead ?? (spec.runtimeClassName === living?.spec.runtimeClassName ? living?.spec.overhead : undefined),
    schedulerName: spec.schedulerName ?? (was?.spec.schedulerName ? undefined : living?.spec.schedulerName),
    draResources: living?.spec.draResources,
    priority: spec.priority ?? sameClass?.priority,
    neverPreempts: spec.neverPreempts ?? sameClass?.neverPreempts,
  };
  return { labels, spec: freshSpec(admitted({ labels, spec: withPriorityOfPeers(view, share(merged)) })) };
}

function newReplicaSet(view: ClusterView, deployment: ControllerRecord, key: string, hash: string): ControllerRecord {
  const numbers = [...view.controllersOf(deployment)].map(
    ({ annotations }) => Number(labelOf(annotations, ANNOTATIONS.revision)) || 0,
  );
  const { namespace, selector, template } = deployment;
  const name = `${deployment.name}-${hash}`;
  const own = { [key]: hash };
  return {
    kind: 'ReplicaSet',
    uid: `imagined/${namespace}/${name}`,
    namespace,
    name,
    labels: own,
    annotations: { [ANNOTATIONS.revision]: String(Math.max(0, ...numbers) + 1) },
    owner: { kind: deployment.kind, name: deployment.name },
    replicas: deployment.replicas,
    selector: { ...selector, matchLabels: { ...selector?.matchLabels, ...own } },
    template: template && { ...template, labels: { ...template.labels, ...own } },
  };
}

/** Its first revision is promoted at once. A later one starts from the first step, whatever came before it. */
function argoUpdateOf(view: ClusterView, changed: TemplatedController, hash: string): Omit<Rollout, 'old'> {
  const workload = workloadRefOf(changed);
  const before = view.get('Rollout', workload.namespace, workload.name)?.progress;
  const stableHash = before?.stableHash ?? labelOf(newestRevision(view, workload)?.labels, ROLLOUTS_HASH);
  const progress = { currentHash: hash, stableHash: stableHash ?? hash, activeHash: before?.activeHash };
  const controller = { ...changed, stalled: undefined, progress };
  const template = {
    labels: { ...changed.template.labels, ...roleLabelsOf(changed)[stableHash ? 'new' : 'stable'] },
    spec: keptFromStable(changed.template.spec, changed, stableHash),
  };
  const set = newReplicaSet(view, { ...controller, template }, ROLLOUTS_HASH, hash);
  const next = nextRevision(view, workload, template, { [ROLLOUTS_HASH]: hash });
  const referent = referentOf(view, changed);
  return {
    workload,
    controller,
    revision: { ...next, owner: { kind: set.kind, name: set.name } },
    records: [controller, set, ...(referent ? [{ ...referent, template: changed.template }] : [])],
  };
}

const uidsOf = (view: ClusterView, workload: WorkloadRef) => new Set([...view.podsOf(workload)].map(({ uid }) => uid));

/** What setting an Argo Rollout's `restartAt` sets off. */
export function inPlaceRestartOf(view: ClusterView, controller: ControllerRecord): Rollout | undefined {
  const workload = workloadRefOf(controller);
  const revision = newestRevision(view, workload);
  return (
    revision && { workload, controller, revision, old: uidsOf(view, workload), records: [controller], isInPlace: true }
  );
}

/** A new revision with this template, as `kubectl rollout restart` makes one where the template is the same. */
export function restartOf(
  view: ClusterView,
  workload: WorkloadRef,
  template: PodTemplate,
  changed = controllerOf(view, workload),
  hash = `next${view.revision}`,
): Rollout {
  const old = uidsOf(view, workload);
  if (changed?.kind === 'Rollout') return { ...argoUpdateOf(view, { ...changed, template }, hash), old };
  const setKey = changed && templateHashOf(changed.kind);
  const key = changed?.kind === 'StatefulSet' ? 'controller-revision-hash' : setKey;
  const next = nextRevision(view, workload, template, key ? { [key]: hash } : {});
  const controller = changed && {
    ...changed,
    template,
    updateRevision: changed.kind === 'StatefulSet' ? hash : undefined,
  };
  const set = controller && setKey ? newReplicaSet(view, controller, setKey, hash) : undefined;
  const { kind, name } = set ?? workload;
  return {
    workload,
    controller,
    revision: { ...next, owner: { kind, name } },
    old,
    records: [controller, set].filter((record) => record !== undefined),
  };
}

export type TemplatedController = ControllerRecord & { readonly template: PodTemplate };

export const workloadRefOf = ({ namespace, kind, name }: ControllerRecord): WorkloadRef => ({ namespace, kind, name });

/** With the same template as before, it only carries on with a rollout that is under way. */
export function rolloutOf(view: ClusterView, changed: TemplatedController): Rollout {
  const workload = workloadRefOf(changed);
  const isSame = sameContent(controllerOf(view, workload)?.template, changed.template);
  const newest = isSame ? newestRevision(view, workload) : undefined;
  if (!newest) return restartOf(view, workload, changed.template, changed);
  const current = new Set(newest.pods);
  const old = new Set([...view.podsOf(workload)].filter((pod) => !current.has(pod)).map(({ uid }) => uid));
  const revision = { ...newest, spec: freshSpec(newest.spec) };
  return { workload, controller: changed, revision, old, records: [changed] };
}

/** What a further replica is made from. Undefined for a workload with neither a pod nor a template. */
export function revisionToScale(view: ClusterView, workload: WorkloadRef): Rollout['revision'] | undefined {
  const newest = newestRevision(view, workload);
  if (!newest) return undefined;
  const spec = freshSpec(newest.spec);
  return { ...newest, spec: newest.pods.length > 0 ? spec : withPriorityOfPeers(view, spec) };
}

/** What a further pod of this ReplicaSet is made from, which need not be its workload's newest. */
export function revisionOfSet(view: ClusterView, set: ControllerRecord): Rollout['revision'] | undefined {
  const { kind, name, template } = set;
  const pods = [...view.podsOf(view.workloadOf(set) ?? set)];
  const pod = pods.find((each) => each.owner?.name === name && isActive(each));
  if (pod) return { labels: labelsBeforeBinding(view, pod), spec: freshSpec(pod.spec), owner: { kind, name } };
  return template && { ...template, spec: withPriorityOfPeers(view, admitted(template)), owner: { kind, name } };
}

/** The ordinals that a StatefulSet of this size fills. They may start above zero, which only its pods show. */
export function ordinalsOf(view: ClusterView, set: ControllerRecord, size = set.replicas ?? 0): number[] {
  const ordinals = [...view.podsOf(set)].map(ordinalOf);
  const highest = ordinals.reduce((a, b) => Math.max(a, b), -1);
  const start = highest >= (set.replicas ?? 0) ? ordinals.reduce((a, b) => Math.min(a, b)) : 0;
  return Array.from({ length: size }, (_, index) => start + index);
}

/** A StatefulSet's pod for an ordinal. The scheduler makes those of its claims that do not exist yet. */
export function ordinalPod(
  view: ClusterView,
  workload: WorkloadRef,
  revision: PodTemplate,
  ordinal: number,
): PodRecord {
  const set = controllerOf(view, workload);
  const own = (set?.claimTemplates ?? []).map((claim) => `${claim}-${workload.name}-${ordinal}`);
  const pod = statefulPod(workload, ordinal, revision, orNone([...own, ...(set?.template?.spec.claims ?? [])]));
  return updatedPod(pod, { uid: `${pod.uid}/${view.revision}` });
}

/** A further pod of a revision, under a name that is free. */
export function extraPod(view: ClusterView, workload: WorkloadRef, revision: Rollout['revision']): PodRecord {
  const named = (number: number) => `${revision.owner.name}~new${number}`;
  let number = view.podsOf(workload).size + 1;
  while (view.get('Pod', workload.namespace, named(number))) number++;
  const pod = imaginedPod(workload.namespace, named(number), revision);
  return updatedPod(pod, { uid: `${pod.uid}/${view.revision}` });
}
