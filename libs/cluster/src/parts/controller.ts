import { condition, identifier, object, optionalObject, text, type Fields } from '../fields/read';
import { message, type Message } from '../fields/schema';
import { share } from '../values/share';
import { cleanText } from '../values/text';
import type { IntOrPercent, LabelSelector } from '../values/types';
import type { ClaimSpec } from './claim-spec';
import type { BlueGreen, Canary, DeliveryProgress } from './delivery';
import { METADATA, readLabels, type Metadata } from './metadata';
import { ADDED_SPEC_FIELDS, POD_SPEC, readPodSpec, type PodTemplate } from './pod-spec';

export const CONTROLLER_KINDS = [
  'Deployment',
  'ReplicaSet',
  'StatefulSet',
  'DaemonSet',
  'Job',
  'CronJob',
  'ReplicationController',
  'Rollout',
] as const;

export type ControllerKind = (typeof CONTROLLER_KINDS)[number];

/** Counts of pods are left out: they follow from the pods, and would double the history. */
export interface ControllerRecord extends Metadata {
  readonly kind: ControllerKind;
  /** Desired; a Job's parallelism. Absent for DaemonSets and CronJobs. */
  readonly replicas?: number;
  readonly selector?: LabelSelector;
  readonly template?: PodTemplate;
  /** The object that has an Argo Rollout's template. `controllerOf` fills `template` in from it. */
  readonly workloadRef?: { readonly kind: string; readonly name: string; readonly scaleDown?: string };
  readonly strategy?: {
    readonly type: string;
    readonly maxSurge?: IntOrPercent;
    readonly maxUnavailable?: IntOrPercent;
    readonly partition?: number;
    /** An Argo Rollout has one of these two, and the type `Canary` or `BlueGreen`. */
    readonly canary?: Canary;
    readonly blueGreen?: BlueGreen;
  };
  /** An Argo Rollout's, once its controller has seen it. */
  readonly progress?: DeliveryProgress;
  /** An Argo Rollout replaces the pods that are older than this, once that time has come. */
  readonly restartAt?: number;
  readonly paused?: true;
  /** Its rollout has passed its progress deadline. */
  readonly stalled?: true;
  /** Why the API server refuses its pods, from its ReplicaFailure condition. */
  readonly failure?: string;
  /** A StatefulSet's newest `controller-revision-hash`. */
  readonly updateRevision?: string;
  readonly claimTemplates?: readonly string[];
  /** What each of `claimTemplates` asks for. */
  readonly claimSpecs?: readonly ClaimSpec[];
  readonly parallelPodManagement?: true;
}

export const isController = (record: { readonly kind: string }): record is ControllerRecord =>
  (CONTROLLER_KINDS as readonly string[]).includes(record.kind);

export const ADDED_TEMPLATE_FIELDS = [...ADDED_SPEC_FIELDS, 'nodeName'].map((field) => `template.spec.${field}`);

export const TEMPLATE = message({ metadata: [1, METADATA], spec: [2, POD_SPEC] });

export const strategyFields = (rollingUpdate: Message): Message =>
  message({ type: [1, 'text'], rollingUpdate: [2, rollingUpdate] });

export const SURGING_STRATEGY = strategyFields(
  message({ maxUnavailable: [1, 'intOrText'], maxSurge: [2, 'intOrText'] }),
);

export function readTemplate(spec: Fields): PodTemplate | undefined {
  const template = optionalObject(spec, 'template');
  if (!template) return undefined;
  const [read, nodeName] = [readPodSpec(object(template, 'spec')), identifier(object(template, 'spec'), 'nodeName')];
  return { labels: readLabels(object(template, 'metadata')), spec: nodeName ? share({ ...read, nodeName }) : read };
}

type Strategy = NonNullable<ControllerRecord['strategy']>;

/** `readRolling` fills in the API server's defaults, which a manifest does not have yet. */
export function readStrategy(strategy: Fields, readRolling: (rolling: Fields) => Omit<Strategy, 'type'>): Strategy {
  const type = text(strategy, 'type') ?? 'RollingUpdate';
  return type === 'RollingUpdate' ? { type, ...readRolling(object(strategy, 'rollingUpdate')) } : { type };
}

const isReplicaFailure = (item: Fields) => item['type'] === 'ReplicaFailure';

export const CONTROLLER_CONDITION = message({
  type: [1, 'text'],
  reason: [4, 'text'],
  message: [5, 'text', { savedIf: isReplicaFailure }],
});

const MAX_FAILURE_LENGTH = 400;

/** Without the name of the pod that never came to be. */
export function readFailure(status: Fields): string | undefined {
  const said = text(condition(status, 'ReplicaFailure'), 'message');
  return said && cleanText(said.replace(/^pods ".*?" is forbidden: /, ''), MAX_FAILURE_LENGTH);
}
