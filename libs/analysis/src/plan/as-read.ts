// The fields that a step rests on. If one differs from what Bayplan read, the step was not checked.
import { ANNOTATIONS, controllerOf, labelOf, type ControllerRecord, type PodRecord } from '@bayplan/cluster';
import { editOfType, podsDeletedBy, replacesPods, type Change } from '../edits';
import type { Step } from './progress';
import type { Setting } from './setting';

interface ObjectName {
  /** Empty for a node. */
  readonly namespace: string;
  readonly kind: string;
  readonly name: string;
}

export interface FieldAsRead {
  readonly type: 'field';
  readonly object: ObjectName;
  /** Names the field for a person. */
  readonly what: string;
  /** In kubectl's JSONPath. */
  readonly template: string;
  readonly value: string;
}

/** Among more nodes than this, the step does not rest on any one. */
const MAX_NODES_CHECKED = 10;

const field = (
  object: ObjectName,
  what: string,
  template: string,
  value: string | number | undefined,
): FieldAsRead[] => (value === undefined ? [] : [{ type: 'field', object, what, template, value: String(value) }]);

const annotation = (key: string) => `{.metadata.annotations.${key.replaceAll('.', '\\.')}}`;

/** A file of manifests has no UIDs, and Bayplan then makes them up. */
const identity = (object: ObjectName & { readonly uid: string }) =>
  field(object, 'UID', '{.metadata.uid}', object.uid.includes('/') ? undefined : object.uid);

/** On a template that has changed, a patch would drop somebody's edit of a list, and a deletion may ship it. */
function revision(controller: ControllerRecord): FieldAsRead[] {
  const number = controller.kind === 'Deployment' ? labelOf(controller.annotations, ANNOTATIONS.revision) : undefined;
  return [
    ...field(controller, 'revision', annotation(ANNOTATIONS.revision), number),
    ...field(controller, 'revision', '{.status.updateRevision}', controller.updateRevision),
    ...field(controller, 'revision', '{.status.currentPodHash}', controller.progress?.currentHash),
  ];
}

/** It decides how many pods a rollout takes down. */
function strategy(controller: ControllerRecord, { before }: Change): FieldAsRead[] {
  const { type, maxSurge = '', maxUnavailable = '' } = before.strategy ?? {};
  if (controller.kind === 'StatefulSet') return field(controller, 'strategy', '{.spec.updateStrategy.type}', type);
  const rolling = '{.spec.strategy.rollingUpdate.maxSurge}/{.spec.strategy.rollingUpdate.maxUnavailable}';
  return controller.kind === 'Deployment' && type
    ? field(controller, 'strategy', `{.spec.strategy.type} ${rolling}`, `${type} ${maxSurge}/${maxUnavailable}`)
    : [];
}

/** An Argo Rollout of one replica may leave the field out. */
const replicas = (controller: ControllerRecord, { before }: Change) =>
  controller.kind === 'Job' || (controller.kind === 'Rollout' && before.replicas === 1)
    ? []
    : field(controller, 'number of replicas', '{.spec.replicas}', before.replicas);

const marks = (pod: PodRecord) =>
  [ANNOTATIONS.doNotDisrupt, ANNOTATIONS.safeToEvict].flatMap((key) =>
    field(pod, `annotation ${key}`, annotation(key), labelOf(pod.annotations, key) ?? ''),
  );

const NODE_STATE =
  'ready={.status.conditions[?(@.type=="Ready")].status} cordoned={.spec.unschedulable} taints={.spec.taints[*].key}';

function landings({ context: { view } }: Setting, names: readonly string[]): FieldAsRead[] {
  const nodes = names.flatMap((name) => view.node(name) ?? []).filter(({ ready }) => ready);
  return (nodes.length > MAX_NODES_CHECKED ? [] : nodes).flatMap((node) => {
    const taints = node.taints.map(({ key }) => key).join(' ');
    return field(node, 'state', NODE_STATE, `ready=True cordoned=${node.cordoned || ''} taints=${taints}`);
  });
}

export function fieldsAsRead(setting: Setting, { subject, success }: Step, earlier: readonly Step[]): FieldAsRead[] {
  const { view } = setting.context;
  const { change } = success;
  const pods = podsDeletedBy(change);
  const own = controllerOf(view, subject.workload);
  const owners = [subject.workload, ...pods.flatMap((pod) => view.workloadOf(pod) ?? [])];
  const isAsRead = ({ uid }: ControllerRecord) =>
    !earlier.some((step) => replacesPods(step.success.change) && step.subject.facts.controller?.uid === uid);
  const controllers = new Map(owners.flatMap((each) => controllerOf(view, each) ?? []).map((each) => [each.uid, each]));
  const budget = editOfType(change, 'loosen-budget')?.budget;
  return [
    ...[...controllers.values()].flatMap((each) => [...identity(each), ...(isAsRead(each) ? revision(each) : [])]),
    ...(own ? [...replicas(own, change), ...strategy(own, change)] : []),
    ...(budget ? identity(budget) : []),
    ...pods.flatMap((pod) => [...identity(pod), ...marks(pod)]),
    ...landings(setting, success.nodes),
  ];
}
