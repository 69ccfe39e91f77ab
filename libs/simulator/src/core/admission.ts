import {
  isActive,
  isFinished,
  untilChanged,
  type ClusterView,
  type PodRecord,
  type PodSpec,
  type ResourceQuotaRecord,
  type Transition,
} from '@bayplan/cluster';
import { byName } from '@bayplan/common';
import { limitRangeRefusal, withDefaults, type LimitRangeRefusal } from '../objects/limit-ranges';
import { withPriority } from '../objects/priority';
import { chargeOf, covers, POD_OBJECTS, roomIn, type QuotaRefusal } from '../objects/quotas';
import { recordedRefusalOf, type RecordedRefusal } from '../objects/recorded-refusals';
import type { Unchecked } from '../objects/unchecked';

export type AdmissionRefusal =
  { readonly why: 'no-such-priority-class' } | LimitRangeRefusal | QuotaRefusal | RecordedRefusal;

export interface Admittance {
  /** With its priority and its default requests and limits. */
  readonly spec: PodSpec;
  /** How many more such pods would be created. */
  readonly pods: number;
  /** Why the one after those would not. */
  readonly refusal?: AdmissionRefusal;
  readonly doubt?: Unchecked;
}

type Usage = Record<string, number>;

/** The API server's admission of pods: priority, LimitRanges and quotas. It must be told of every write to its view. */
export class PodAdmission {
  /** By namespace. Each is added up when it is first needed, and then follows the writes. */
  readonly #usage = new Map<string, Map<ResourceQuotaRecord, Usage>>();
  /**
   * The UIDs of the pods that count although they are terminating. Those on a lost node, and those that were terminating
   * to begin with, stop counting when their grace period has passed, so they are left out at once.
   */
  readonly #ending = new Set<string>();

  constructor(private readonly view: ClusterView) {}

  judge(pod: PodRecord): Admittance {
    const { namespace, spec: given } = pod;
    const prioritised = withPriority(this.view, given);
    if (!prioritised) return { spec: given, pods: 0, refusal: { why: 'no-such-priority-class' } };
    const ranges = this.view.list('LimitRange', namespace).sort(byName);
    const spec = withDefaults(prioritised, ranges);
    const { refusal = limitRangeRefusal(spec, ranges), doubt } = recordedRefusalOf(this.view, pod);
    let least: Admittance = { spec, pods: refusal ? 0 : Infinity, refusal };
    for (const [quota, usage] of this.#usageIn(namespace)) {
      const room = covers(quota, spec) ? roomIn(quota, usage, spec) : least;
      if (room.pods < least.pods) least = { spec, ...room };
    }
    return doubt ? { ...least, doubt } : least;
  }

  changed({ before, after }: Transition): void {
    const { kind, namespace } = after ?? before;
    if (kind === 'ResourceQuota') this.#usage.delete(namespace);
    if (before?.kind === 'Pod') this.#charge(before, -1);
    if (after?.kind !== 'Pod') return;
    const beginsToEnd = before?.kind === 'Pod' && isActive(before) && !isActive(after);
    if (beginsToEnd && this.view.node(after.node ?? '')?.ready) this.#ending.add(after.uid);
    this.#charge(after, 1);
  }

  #usageIn(namespace: string): ReadonlyMap<ResourceQuotaRecord, Usage> {
    let usage = this.#usage.get(namespace);
    if (usage) return usage;
    const quotas = this.view.list('ResourceQuota', namespace).sort(byName);
    this.#usage.set(namespace, (usage = new Map(quotas.map((quota) => [quota, {}]))));
    if (quotas.length > 0) for (const pod of this.view.list('Pod', namespace)) this.#charge(pod, 1);
    return usage;
  }

  #charge(pod: PodRecord, sign: number): void {
    for (const [quota, usage] of this.#usage.get(pod.namespace) ?? []) {
      if (!covers(quota, pod.spec)) continue;
      const counts = isActive(pod) || (!isFinished(pod) && this.#ending.has(pod.uid));
      for (const name in quota.hard) {
        if (counts || name === POD_OBJECTS) usage[name] = (usage[name] ?? 0) + sign * chargeOf(pod.spec, name);
      }
    }
  }
}

/** So that a namespace's pods are added up once, and not once for each workload. */
const admissionOf = untilChanged((view: ClusterView) => new PodAdmission(view));

/** What the API server would make of this pod now. */
export const admittanceOf = (view: ClusterView, pod: PodRecord): Admittance => admissionOf(view).judge(pod);
