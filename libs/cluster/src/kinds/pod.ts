import { MINUTE_MS } from '@bayplan/common';
import {
  condition,
  flag,
  holds,
  identifier,
  integer,
  nonEmpty,
  object,
  objects,
  text,
  time,
  type Fields,
} from '../fields/read';
import { LIST, message } from '../fields/schema';
import { ANNOTATIONS, objectFields, type Metadata } from '../parts/metadata';
import { ADDED_SPEC_FIELDS, POD_SPEC, readPodSpec, REQUESTS_AND_LIMITS, type PodSpec } from '../parts/pod-spec';
import { intern } from '../values/share';
import { cleanText } from '../values/text';
import { defineKind } from './descriptor';

export type PodPhase = 'Pending' | 'Running' | 'Succeeded' | 'Failed' | 'Unknown';

export interface PodRecord extends Metadata {
  readonly kind: 'Pod';
  readonly spec: PodSpec;
  readonly node?: string;
  readonly phase: PodPhase;
  readonly ready: boolean;
  /** When its PodScheduled condition came true, to the second. */
  readonly scheduledAt?: number;
  /** When its kubelet took it on. Preemption spares the pods that have run longest. */
  readonly startedAt?: number;
  /** Set while the scheduler refuses it. */
  readonly refusal?: { readonly message: string; readonly since?: number };
  /** Set while the scheduler has found a node and fails to bind it there, as when its volume is never made. */
  readonly schedulerError?: string;
  readonly nominatedNode?: string;
  /** Why it is being ended, such as `Evicted`, `PreemptionByScheduler` or `EvictionByEvictionAPI`. */
  readonly disruption?: string;
  /** What the kubelet said when it evicted or rejected it. */
  readonly endMessage?: string;
  /** Since when it has not been Ready, once it runs. */
  readonly unreadySince?: number;
  /** A container that keeps crashing or cannot start. The reason is the kubelet's, such as `ImagePullBackOff`. */
  readonly failing?: { readonly container: string; readonly reason: string };
  /** The latest kill of each container. */
  readonly oomKills?: readonly { readonly container: string; readonly at?: number }[];
  /** A static pod's mirror. */
  readonly mirror?: true;
}

const CONTAINER_STATE = message({
  waiting: [1, message({ reason: [1, 'text'] })],
  terminated: [3, message({ reason: [3, 'text'], startedAt: [5, 'time'], finishedAt: [6, 'time'] })],
});

const CONTAINER_STATUS = message({
  name: [1, 'text'],
  state: [2, CONTAINER_STATE],
  lastState: [3, CONTAINER_STATE],
  ready: [4, 'bool'],
  restartCount: [5, 'int'],
  allocatedResources: [10, 'quantityMap'],
  resources: [11, REQUESTS_AND_LIMITS],
});

const POD_CONDITION = message({
  type: [1, 'text'],
  status: [2, 'text'],
  lastTransitionTime: [4, 'time'],
  reason: [5, 'text'],
  // Any controller can write any text in a pod's conditions. Only the scheduler's is needed.
  message: [6, 'text', { savedIf: (item) => item['type'] === 'PodScheduled' }],
});

const wasEndedByKubelet = (status: Fields) => status['phase'] === 'Failed' && Boolean(status['reason']);

const POD_STATUS = message({
  phase: [1, 'text'],
  conditions: [2, POD_CONDITION, LIST],
  message: [3, 'text', { savedIf: wasEndedByKubelet }],
  reason: [4, 'text'],
  startTime: [7, 'time'],
  containerStatuses: [8, CONTAINER_STATUS, LIST],
  initContainerStatuses: [10, CONTAINER_STATUS, LIST],
  nominatedNodeName: [11, 'text'],
  extendedResourceClaimStatus: [18, message({ requestMappings: [1, message({ resourceName: [2, 'text'] }), LIST] })],
  allocatedResources: [19, 'quantityMap'],
  resources: [20, REQUESTS_AND_LIMITS],
});

const PHASES: readonly PodPhase[] = ['Pending', 'Running', 'Succeeded', 'Failed'];

function oomKillIn(state: Fields): Fields | undefined {
  const end = object(state, 'terminated');
  return end['reason'] === 'OOMKilled' ? end : undefined;
}

function readOomKills(status: Fields): PodRecord['oomKills'] {
  const kills: { container: string; at?: number }[] = [];
  for (const state of [...objects(status, 'containerStatuses'), ...objects(status, 'initContainerStatuses')]) {
    const end = oomKillIn(object(state, 'state')) ?? oomKillIn(object(state, 'lastState'));
    if (end) kills.push({ container: text(state, 'name') ?? '', at: time(end, 'finishedAt') });
  }
  return nonEmpty(kills);
}

const MAX_MESSAGE_LENGTH = 200;
const START_FAILURES =
  /^(CrashLoopBackOff|ImagePullBackOff|InvalidImageName|ErrImageNeverPull|CreateContainer(Config)?Error|RunContainerError)$/;
/** The kubelet forgets a container's crashes once it has run for this long. */
const CRASH_LOOP = { restarts: 3, runMs: 10 * MINUTE_MS };

/** It stays the same while a container goes round its loop, so that the history does not record each turn. */
function failureOf(container: Fields): string | undefined {
  const waiting = text(object(object(container, 'state'), 'waiting'), 'reason')?.replace(
    /^ErrImagePull$/,
    'ImagePullBackOff',
  );
  if (waiting && START_FAILURES.test(waiting)) return waiting;
  if (container['ready'] === true || (integer(container, 'restartCount') ?? 0) < CRASH_LOOP.restarts) return undefined;
  const last = object(object(container, 'lastState'), 'terminated');
  const ranMs = (time(last, 'finishedAt') ?? Infinity) - (time(last, 'startedAt') ?? 0);
  return ranMs < CRASH_LOOP.runMs ? 'CrashLoopBackOff' : undefined;
}

function readFailing(status: Fields): PodRecord['failing'] {
  for (const container of [...objects(status, 'initContainerStatuses'), ...objects(status, 'containerStatuses')]) {
    const reason = failureOf(container);
    if (reason) return { container: text(container, 'name') ?? '', reason };
  }
  return undefined;
}

function readPod(raw: Fields, metadata: Metadata): PodRecord {
  const { uid, namespace, name, labels, annotations, createdAt, deletionAt, owner } = metadata;
  const [spec, status] = [object(raw, 'spec'), object(raw, 'status')];
  const node = identifier(spec, 'nodeName');
  const phase = text(status, 'phase') ?? 'Pending';
  const scheduled = condition(status, 'PodScheduled');
  const disruption = condition(status, 'DisruptionTarget');
  const refused = !node && scheduled['reason'] === 'Unschedulable';
  const error = !node && scheduled['reason'] === 'SchedulerError' ? text(scheduled, 'message') : undefined;
  const readiness = condition(status, 'Ready');
  const ready = holds(readiness);
  const endMessage = wasEndedByKubelet(status) ? text(status, 'message') : undefined;
  // One literal, with no spread: V8 then gives every pod the same compact layout.
  return {
    kind: 'Pod',
    uid,
    namespace,
    name,
    labels,
    annotations,
    createdAt,
    deletionAt,
    owner,
    spec: readPodSpec(spec, status, owner?.name),
    node: node && intern(node),
    phase: PHASES.find((known) => known === phase) ?? 'Unknown',
    ready,
    scheduledAt: holds(scheduled) ? time(scheduled, 'lastTransitionTime') : undefined,
    startedAt: time(status, 'startTime'),
    refusal: refused
      ? { message: text(scheduled, 'message') ?? '', since: time(scheduled, 'lastTransitionTime') }
      : undefined,
    schedulerError: error && cleanText(error, MAX_MESSAGE_LENGTH),
    nominatedNode: node ? undefined : identifier(status, 'nominatedNodeName'),
    disruption: text(status, 'reason') ?? (holds(disruption) ? text(disruption, 'reason') : undefined),
    endMessage: endMessage && cleanText(endMessage, MAX_MESSAGE_LENGTH),
    unreadySince: !ready && phase === 'Running' ? time(readiness, 'lastTransitionTime') : undefined,
    failing: !ready && (phase === 'Running' || phase === 'Pending') ? readFailing(status) : undefined,
    oomKills: readOomKills(status),
    mirror: flag(
      owner?.kind === 'Node' || object(object(raw, 'metadata'), 'annotations')['kubernetes.io/config.mirror'],
    ),
  };
}

export const POD = defineKind({
  kind: 'Pod',
  group: '',
  versions: ['v1'],
  plural: 'pods',
  scope: 'namespace',
  essential: true,
  neededFor: 'everything',
  fields: objectFields(POD_SPEC, POD_STATUS),
  recognisedBy: ['spec.containers', 'status.containerStatuses', 'status.podIP', 'status.qosClass'],
  addedFields: [
    'startedAt',
    'endMessage',
    'schedulerError',
    'unreadySince',
    'failing',
    `annotations.${ANNOTATIONS.safeLocalVolumes}`,
    `annotations.${ANNOTATIONS.indexFailures}`,
    ...ADDED_SPEC_FIELDS.map((field) => `spec.${field}`),
  ],
  read: readPod,
});
