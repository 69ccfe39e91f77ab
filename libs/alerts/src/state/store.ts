import type { Delivery, Risk } from '@bayplan/api/alerts';
import type { ReceiverType } from '@bayplan/api/alerts-config';
import type { Severity } from '@bayplan/api/findings';
import type { AlertRecord } from '../model/alert';
import type { SilenceRecord } from '../stages/silence';

/** The right to write a cluster's rows. A store refuses one that has passed to another process. */
export interface Fence {
  readonly clusterId: number;
  readonly epoch: number;
}

/** A row of the outbox. It has no text, which is written afresh after a restart, and nothing of the receiver's address. */
export interface Message {
  readonly id: string;
  readonly receiver: string;
  readonly receiverType: ReceiverType;
  readonly type: Delivery['type'];
  readonly alertIds: readonly string[];
  /** One for each of `alertIds`; none in the rows of release 0.1. */
  readonly severities: readonly Severity[];
  readonly createdAt: number;
  readonly state: Delivery['state'];
  /** Stored before each attempt, so that a restart knows that the receiver may have taken it. */
  readonly isSending: boolean;
  readonly attempts: number;
  readonly lastAttemptAt?: number;
  readonly error?: string;
}

export interface AlertChanges {
  readonly saved: readonly AlertRecord[];
  /** Those that lapsed while pending. */
  readonly removedIds: readonly string[];
  /** New and changed ones. */
  readonly messages: readonly Message[];
  /** Those that were withdrawn, or replaced by others. */
  readonly removedMessageIds: readonly string[];
}

/** Any write may be repeated, since an error does not say whether it was committed. */
export interface AlertStore {
  /**
   * Gives the queued messages, and the alerts that are open, queued or owed to a receiver. It gives up what is queued
   * for any other receivers than these.
   */
  resume(
    fence: Fence,
    receivers: readonly { name: string; type: ReceiverType }[],
  ): Promise<{ alerts: AlertRecord[]; messages: Message[] }>;
  /** Without any changes, it still checks the fence. */
  commit(fence: Fence, changes: AlertChanges): Promise<void>;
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

/** How far one receiver's digests have got. */
export interface DigestRecord {
  readonly receiver: string;
  readonly schedule: string;
  /** The next digest is that of the schedule's first time after this. */
  readonly dueAfter: number;
  readonly sentAt: number | null;
  /** Of the latest attempt, if that failed. */
  readonly error: string | null;
}

export interface DigestStore {
  of(clusterId: number): Promise<DigestRecord[]>;
  /** They take the place of all the cluster's. */
  save(fence: Fence, records: readonly DigestRecord[]): Promise<void>;
}
