import type { Delivery, Risk } from '@bayplan/api/alerts';
import type { ReceiverType } from '@bayplan/api/alerts-config';
import type { AlertRecord } from './alert';
import type { SilenceRecord } from './stages/silence';

/** The right to write a cluster's rows. A store refuses one that has passed to another process. */
export interface Fence {
  readonly clusterId: number;
  readonly epoch: number;
}

/** What waits in the outbox. It names its receiver, and has nothing of the receiver's address or secret. */
export interface Message {
  readonly id: string;
  readonly receiver: string;
  readonly receiverType: ReceiverType;
  readonly type: Delivery['type'];
  readonly alertIds: readonly string[];
  readonly body: string;
  readonly createdAt: number;
}

export interface QueuedMessage extends Message {
  readonly attempts: number;
  /** Every message that told of these alerts was given up. */
  readonly unheard: boolean;
}

export interface Attempt {
  readonly messageId: string;
  readonly state: Delivery['state'] | 'skipped';
  /** So far, with this one. */
  readonly attempts: number;
  readonly time: number;
  readonly error?: string;
}

export interface AlertChanges {
  readonly saved: readonly AlertRecord[];
  /** Those that lapsed while pending. */
  readonly removedIds: readonly string[];
  /** In the order that they must go. */
  readonly messages: readonly Message[];
  /** Beyond this many for one receiver, the oldest are given up. */
  readonly mostQueued: number;
}

/** Any write may be repeated, since an error does not say whether it was committed. */
export interface AlertStore {
  /** Gives the open alerts, and gives up what is queued for any other receivers than these. */
  resume(fence: Fence, receivers: readonly { name: string; type: ReceiverType }[]): Promise<AlertRecord[]>;
  /** All in one transaction. */
  commit(fence: Fence, changes: AlertChanges): Promise<void>;
  /** The oldest that is queued. */
  nextMessage(fence: Fence, receiver: string): Promise<QueuedMessage | undefined>;
  recordAttempt(fence: Fence, attempt: Attempt): Promise<void>;
  /** Those that end after that time. */
  silences(clusterId: number, endingAfter: number): Promise<SilenceRecord[]>;
}

/** It runs on through times that were not observed, which are taken out when it is read. */
export interface ExposureSpan {
  /** "namespace/Kind/name" */
  readonly workload: string;
  readonly risk: Risk;
  readonly startedAt: number;
  readonly endedAt?: number;
}

export interface ObservedSpan {
  readonly startedAt: number;
  readonly through: number;
}

export interface ExposureStore {
  openSpans(fence: Fence): Promise<ExposureSpan[]>;
  save(fence: Fence, spans: readonly ExposureSpan[], observed: readonly ObservedSpan[]): Promise<void>;
}
