// How Argo Rollouts delivers a new revision, and how far it has got.
import {
  condition,
  each,
  flag,
  holds,
  integer,
  intOrPercent,
  labels,
  object,
  objects,
  OddField,
  optionalObject,
  text,
  type Fields,
} from '../fields/read';
import { LIST, message, PRESENCE } from '../fields/schema';
import { parseGoDuration } from '../values/go-duration';
import type { IntOrPercent, Labels } from '../values/types';

type Present = Readonly<Record<string, never>>;

/** It has one field, or none where it is of a type that Bayplan does not know. */
export interface CanaryStep {
  readonly setWeight?: number;
  /** With neither, the canary's size follows its weight again. */
  readonly setCanaryScale?: { readonly weight?: number; readonly replicas?: number };
  /** In seconds. Without a duration it waits for a person. */
  readonly pause?: { readonly duration?: number };
  readonly analysis?: Present;
  readonly experiment?: Present;
  readonly plugin?: Present;
  readonly setHeaderRoute?: Present;
  readonly setMirrorRoute?: Present;
}

/** Labels that a revision's pods have only while it is in one role. */
interface RoleMetadata {
  readonly labels?: Labels;
}

interface Delivery {
  /** Keeps a new revision's pods off the nodes of the stable one. */
  readonly antiAffinity?: {
    readonly requiredDuringSchedulingIgnoredDuringExecution?: Present;
    readonly preferredDuringSchedulingIgnoredDuringExecution?: { readonly weight: number };
  };
}

/** A part of `spec.strategy.canary`, in its shape. */
export interface Canary extends Delivery {
  readonly steps?: readonly CanaryStep[];
  readonly trafficRouting?: { readonly maxTrafficWeight?: number };
  readonly dynamicStableScale?: true;
  readonly minPodsPerReplicaSet?: number;
  readonly replicaProgressThreshold?: Present;
  readonly analysis?: Present;
  readonly canaryMetadata?: RoleMetadata;
  readonly stableMetadata?: RoleMetadata;
}

/** A part of `spec.strategy.blueGreen`, in its shape. */
export interface BlueGreen extends Delivery {
  readonly previewReplicaCount?: number;
  readonly autoPromotionEnabled?: false;
  readonly autoPromotionSeconds?: number;
  readonly prePromotionAnalysis?: Present;
  readonly postPromotionAnalysis?: Present;
  readonly previewMetadata?: RoleMetadata;
  readonly activeMetadata?: RoleMetadata;
}

export interface DeliveryProgress {
  /** The `rollouts-pod-template-hash` of the newest revision, and of the last that was promoted. */
  readonly currentHash: string;
  readonly stableHash?: string;
  /** That of the revision which a blue-green's active Service selects. */
  readonly activeHash?: string;
  /** The index of the canary's step. */
  readonly step?: number;
  /** The reason of its pause, such as `CanaryPauseStep` or `BlueGreenPause`. */
  readonly pausedFor?: string;
  readonly aborted?: true;
  /** The controller refuses its spec, and does nothing for it. */
  readonly invalid?: true;
}

const ROLE = message({ labels: ['textMap'] });

const DELIVERY = message({
  maxUnavailable: ['intOrText'],
  antiAffinity: [
    message({
      requiredDuringSchedulingIgnoredDuringExecution: [PRESENCE],
      preferredDuringSchedulingIgnoredDuringExecution: [message({ weight: ['int'] })],
    }),
  ],
});

const STEP = message({
  setWeight: ['int'],
  setCanaryScale: [message({ weight: ['int'], replicas: ['int'], matchTrafficWeight: ['bool'] })],
  pause: [message({ duration: ['intOrText'] })],
  analysis: [PRESENCE],
  experiment: [PRESENCE],
  plugin: [PRESENCE],
  setHeaderRoute: [PRESENCE],
  setMirrorRoute: [PRESENCE],
});

const CANARY = message({
  maxSurge: ['intOrText'],
  steps: [STEP, LIST],
  trafficRouting: [message({ maxTrafficWeight: ['int'] })],
  dynamicStableScale: ['bool'],
  minPodsPerReplicaSet: ['int'],
  replicaProgressThreshold: [PRESENCE],
  analysis: [PRESENCE],
  canaryMetadata: [ROLE],
  stableMetadata: [ROLE],
});

const BLUE_GREEN = message({
  previewReplicaCount: ['int'],
  autoPromotionEnabled: ['bool'],
  autoPromotionSeconds: ['int'],
  prePromotionAnalysis: [PRESENCE],
  postPromotionAnalysis: [PRESENCE],
  previewMetadata: [ROLE],
  activeMetadata: [ROLE],
});

export const DELIVERY_STRATEGY = message({
  canary: [[...DELIVERY, ...CANARY]],
  blueGreen: [[...DELIVERY, ...BLUE_GREEN]],
});

export const DELIVERY_PROGRESS = message({
  currentPodHash: ['text'],
  stableRS: ['text'],
  blueGreen: [message({ activeSelector: ['text'] })],
  currentStepIndex: ['int'],
  pauseConditions: [message({ reason: ['text'] }), LIST],
  abort: ['bool'],
});

function within<T>(parent: Fields, field: string, read: (raw: Fields) => T): T | undefined {
  const raw = optionalObject(parent, field);
  return raw && read(raw);
}

const present = (parent: Fields, field: string): Present | undefined => within(parent, field, () => ({}));

const role = (parent: Fields, field: string) => within(parent, field, (raw) => ({ labels: labels(raw, 'labels') }));

/** Argo takes any text for a percentage, with or without its sign. */
function limit(parent: Fields, field: string): IntOrPercent {
  const value = parent[field];
  return typeof value === 'string' && /^\d+$/.test(value) ? `${value}%` : (intOrPercent(parent, field) ?? '25%');
}

function readPause(raw: Fields): CanaryStep['pause'] {
  const written = text(raw, 'duration');
  if (written === undefined) return {};
  const ms = /^\d+$/.test(written) ? Number(written) * 1000 : parseGoDuration(written);
  if (ms !== undefined) return { duration: Math.floor(ms / 1000) };
  throw new OddField(`duration should be such as 30, 30s or 1h, but is ${JSON.stringify(written).slice(0, 40)}`);
}

const readStep = (raw: Fields): CanaryStep => ({
  setWeight: integer(raw, 'setWeight'),
  setCanaryScale: within(raw, 'setCanaryScale', (scale) =>
    scale['matchTrafficWeight'] ? {} : { weight: integer(scale, 'weight'), replicas: integer(scale, 'replicas') },
  ),
  pause: within(raw, 'pause', readPause),
  analysis: present(raw, 'analysis'),
  experiment: present(raw, 'experiment'),
  plugin: present(raw, 'plugin'),
  setHeaderRoute: present(raw, 'setHeaderRoute'),
  setMirrorRoute: present(raw, 'setMirrorRoute'),
});

const readDelivery = (raw: Fields): Delivery => ({
  antiAffinity: within(raw, 'antiAffinity', (rule) => ({
    requiredDuringSchedulingIgnoredDuringExecution: present(rule, 'requiredDuringSchedulingIgnoredDuringExecution'),
    preferredDuringSchedulingIgnoredDuringExecution: within(
      rule,
      'preferredDuringSchedulingIgnoredDuringExecution',
      (preferred) => ({ weight: integer(preferred, 'weight') ?? 0 }),
    ),
  })),
});

const readCanary = (raw: Fields): Canary => ({
  ...readDelivery(raw),
  steps: each(raw, 'steps', readStep),
  trafficRouting: within(raw, 'trafficRouting', (routing) => ({
    maxTrafficWeight: integer(routing, 'maxTrafficWeight'),
  })),
  dynamicStableScale: flag(raw['dynamicStableScale']),
  minPodsPerReplicaSet: integer(raw, 'minPodsPerReplicaSet'),
  replicaProgressThreshold: present(raw, 'replicaProgressThreshold'),
  analysis: present(raw, 'analysis'),
  canaryMetadata: role(raw, 'canaryMetadata'),
  stableMetadata: role(raw, 'stableMetadata'),
});

const readBlueGreen = (raw: Fields): BlueGreen => ({
  ...readDelivery(raw),
  previewReplicaCount: integer(raw, 'previewReplicaCount'),
  autoPromotionEnabled: raw['autoPromotionEnabled'] === false ? false : undefined,
  autoPromotionSeconds: integer(raw, 'autoPromotionSeconds'),
  prePromotionAnalysis: present(raw, 'prePromotionAnalysis'),
  postPromotionAnalysis: present(raw, 'postPromotionAnalysis'),
  previewMetadata: role(raw, 'previewMetadata'),
  activeMetadata: role(raw, 'activeMetadata'),
});

/** Undefined where it has neither strategy, which the controller refuses. */
export const readDeliveryStrategy = (strategy: Fields) =>
  within(strategy, 'blueGreen', (raw) => ({
    type: 'BlueGreen',
    maxUnavailable: limit(raw, 'maxUnavailable'),
    blueGreen: readBlueGreen(raw),
  })) ??
  within(strategy, 'canary', (raw) => ({
    type: 'Canary',
    maxSurge: limit(raw, 'maxSurge'),
    maxUnavailable: limit(raw, 'maxUnavailable'),
    canary: readCanary(raw),
  }));

export function readProgress(status: Fields): DeliveryProgress | undefined {
  const currentHash = text(status, 'currentPodHash');
  if (!currentHash) return undefined;
  const [pause] = objects(status, 'pauseConditions');
  return {
    currentHash,
    stableHash: text(status, 'stableRS'),
    activeHash: text(object(status, 'blueGreen'), 'activeSelector'),
    step: integer(status, 'currentStepIndex'),
    pausedFor: pause && text(pause, 'reason'),
    aborted: flag(status['abort']),
    invalid: flag(holds(condition(status, 'InvalidSpec'))),
  };
}
