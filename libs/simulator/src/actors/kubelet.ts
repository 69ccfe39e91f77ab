import {
  isActive,
  isDaemonPod,
  isTerminating,
  revisionOf,
  unbound,
  updatedPod,
  type PodRecord,
  type Transition,
} from '@bayplan/cluster';
import type { Work } from '@bayplan/common';
import { fitOf, type FilterName } from '@bayplan/scheduler';
import type { Actor } from '../core/actor';
import type { ApiServer } from '../core/api-server';
import { isDisruption, type SimulationEvent } from '../core/events';
import { USUAL_ORDERING } from '../core/ordering';
import type { Policy } from '../core/policy';
import { isFailing, isRevisionFailing, ominousFailuresBeside } from '../objects/failing-pods';
import { isReplacedByName } from '../objects/owners';
import { failingPeers } from '../objects/unchecked';

/** The kubelet checks only these of a pod that no scheduler placed. */
const ADMISSION_FILTERS: readonly FilterName[] = ['NodeAffinity', 'NodePorts', 'NodeResourcesFit'];

const revisionKeyOf = (pod: PodRecord) => `${pod.namespace}/${pod.owner?.name}/${revisionOf(pod)}`;

/** Starts the pods that are bound, and confirms the end of those that are deleted. A node that is not Ready does neither. */
export class Kubelets implements Actor {
  readonly #starting: PodRecord[] = [];
  readonly #ending: PodRecord[] = [];
  /** By UID: the pods that were failing when they were removed, and the new ones that will. */
  readonly #neverReady = new Set<string>();
  /** By UID: those that were Ready when they were removed. */
  readonly #wasReady = new Set<string>();
  /** By namespace, owner and revision, as it was when the first new pod came. */
  readonly #failingRevisions = new Map<string, boolean>();
  readonly #failingPeers = new Map<string, readonly PodRecord[]>();

  constructor(
    private readonly api: ApiServer,
    private readonly policy: Policy,
    private readonly waitsForVolume: (pod: PodRecord) => boolean,
  ) {}

  /** Takes on a bound pod that was starting or terminating before the simulation began. */
  adopt(pod: PodRecord): void {
    if (isTerminating(pod)) this.#ending.push(pod);
    else if (pod.phase === 'Pending' && !isFailing(this.api.view, pod)) this.#starting.push(pod);
  }

  heard(event: SimulationEvent): void {
    if (event.type === 'bound') this.#starting.push(event.pod);
    if (isDisruption(event)) this.#noteHealth(event.pod);
    if (event.type !== 'created') return;
    const { pod, replaces } = event;
    if (this.#willFail(pod, replaces)) this.#neverReady.add(pod.uid);
    else this.#doubt(pod);
    if (pod.node !== undefined) this.#admit(pod, pod.node);
  }

  changed({ after }: Transition): void {
    if (after?.kind === 'Pod' && isTerminating(after) && this.#isOnReadyNode(after)) this.#ending.push(after);
  }

  *start(): Work<boolean> {
    if (this.#starting.length === 0) return false;
    const isTogether = (this.policy.ordering ?? USUAL_ORDERING).startsTogether();
    for (const bound of this.#starting.splice(0, isTogether ? Infinity : 1)) {
      const pod = this.api.current(bound);
      if (pod?.node === undefined || !isActive(pod) || this.waitsForVolume(pod)) continue;
      if (this.#isOnReadyNode(pod))
        this.api.put(updatedPod(pod, { phase: 'Running', ready: !this.#neverReady.has(pod.uid) }));
      else this.api.announce({ type: 'cannot-start', pod, node: pod.node });
      yield;
    }
    return true;
  }

  *exit(): Work<boolean> {
    if (this.#ending.length === 0) return false;
    for (const pod of this.#ending.splice(0)) {
      if (this.#isOnReadyNode(pod)) this.api.remove(pod);
      yield;
    }
    return true;
  }

  #noteHealth(pod: PodRecord): void {
    if (pod.ready) this.#wasReady.add(pod.uid);
    else if (this.policy.unreadyStaysUnready ? isActive(pod) : isFailing(this.api.view, pod))
      this.#neverReady.add(pod.uid);
  }

  /** A pod does as the one that it replaces, unless the template has changed. Any other does as its revision does. */
  #willFail(pod: PodRecord, replaces: PodRecord | undefined): boolean {
    if (replaces && revisionOf(replaces) === revisionOf(pod)) {
      if (this.#neverReady.has(replaces.uid)) return true;
      if (this.#wasReady.has(replaces.uid)) return false;
    }
    // A DaemonSet's imagined pods do not tell their revision.
    if (isDaemonPod(pod)) return false;
    const key = revisionKeyOf(pod);
    const fails = this.#failingRevisions.get(key) ?? isRevisionFailing(this.api.view, pod);
    this.#failingRevisions.set(key, fails);
    return fails;
  }

  /** A StatefulSet's members differ, and a DaemonSet's nodes, so one that fails says little of another. */
  #doubt(pod: PodRecord): void {
    if (isDaemonPod(pod) || isReplacedByName(pod)) return;
    const { view } = this.api;
    const key = revisionKeyOf(pod);
    const peers = this.#failingPeers.get(key) ?? ominousFailuresBeside(view, pod);
    this.#failingPeers.set(key, peers);
    if (peers.length > 0) this.api.announce({ type: 'unchecked', pod, what: failingPeers(peers) });
  }

  #isOnReadyNode({ node }: PodRecord): boolean {
    return node !== undefined && this.api.view.node(node)?.ready === true;
  }

  #admit(pod: PodRecord, node: string): void {
    const refusal = fitOf(this.api.view, unbound(pod))
      .refusals(node)
      .find(({ plugin }) => ADMISSION_FILTERS.includes(plugin));
    if (refusal) this.api.put({ ...pod, phase: 'Failed' });
    this.api.announce(refusal ? { type: 'cannot-start', pod, node, refusal } : { type: 'bound', pod, node });
  }
}
