import { byName, sameContent } from '@bayplan/common';
import { CLUSTER_INFO_NAME, unreadFields, wasKindRead, type ClusterInfoRecord } from '../kinds/cluster-info';
import type { FieldPath } from '../kinds/descriptor';
import type { NodeRecord } from '../kinds/node';
import type { PodRecord } from '../kinds/pod';
import { KINDS, type ClusterRecord, type Kind, type RecordsByKind } from '../kinds/records';
import type { ListedKind } from '../kinds/registry';
import type { Change, Transition } from '../objects/changes';
import {
  guessedDeployment,
  parseWorkloadKey,
  ROLLOUTS_HASH,
  workloadKey,
  type WorkloadRef,
} from '../objects/workload-ref';
import { isController, type ControllerRecord } from '../parts/controller';
import type { OwnerRef } from '../parts/metadata';
import { intern } from '../values/share';
import type { LabelSelector } from '../values/types';
import type { AffinityGroup } from './affinity-index';
import { BoundPods } from './bound-pods';
import { ForkableMap } from './forkable-map';
import { MultiIndex } from './multi-index';
import type { NodeLoad } from './node-load';
import { NodeLoads } from './node-loads';
import { keepsRoster, withAmended, withOtherRoster } from './node-roster';
import { PodIndexes } from './pod-indexes';
import type { ClusterQueries } from './queries';
import { StorageIndexes, type StorageQueries } from './storage-indexes';
import { areSiblings, workloadOfController, workloadOfOwner, workloadThroughOwner, type Siblings } from './workloads';

type Tables = Readonly<Record<Kind, ForkableMap<ClusterRecord>>>;

/**
 * A cluster to read: live, past, from a file, or imagined. The live view changes between ticks, so work that yields
 * reads a `fork()` of it.
 */
export interface ClusterView extends ClusterQueries {
  /**
   * A copy in constant time, which can be changed and does not see later changes here.
   * While it is referenced it retains what those changes replace, so do not keep one of the live view for long.
   */
  fork(): ClusterState;
}

/** The one reducer: it builds the live state, replays the history and carries out what-ifs. */
export class ClusterState implements ClusterView {
  readonly #tables: Tables;
  /** All but pods, which their labels' index finds. */
  readonly #byNamespace: MultiIndex<ClusterRecord>;
  readonly #pods: PodIndexes;
  readonly #storage: StorageIndexes;
  readonly #podsByWorkload: MultiIndex<PodRecord, BoundPods>;
  readonly #controllersByWorkload: MultiIndex<ControllerRecord>;
  #sortedNodes: readonly NodeRecord[] | undefined;
  /** By name, those that have changed since `#sortedNodes` was made. */
  #amendedNodes: Map<string, NodeRecord | undefined> | undefined;
  #keepsRoster = true;
  #loads: NodeLoads | undefined;
  #revision: number;
  #now: number | (() => number);
  /** A change asks for its pod's workload once for each feature, and siblings come in runs. */
  #lastResolved: { readonly pod: PodRecord; readonly workload: WorkloadRef | undefined } | undefined;
  /** By the owner that siblings share, for pods whose ReplicaSet or Job is known. */
  readonly #workloadsByOwner = new Map<OwnerRef, WorkloadRef>();

  constructor(origin?: ClusterState) {
    const tables = KINDS.map((kind) => [kind, origin ? origin.#tables[kind].fork() : new ForkableMap()]);
    this.#tables = Object.fromEntries(tables) as Tables;
    this.#byNamespace = new MultiIndex(origin && origin.#byNamespace);
    this.#pods = new PodIndexes(origin && origin.#pods);
    this.#storage = new StorageIndexes(origin && origin.#storage);
    this.#podsByWorkload = new MultiIndex(origin && origin.#podsByWorkload);
    this.#controllersByWorkload = new MultiIndex(origin && origin.#controllersByWorkload);
    this.#sortedNodes = origin?.nodes();
    // Brought up to date once in the origin, and not in each of its forks.
    origin?.loads();
    this.#loads = origin && origin.#loads?.fork();
    this.#revision = origin?.revision ?? 0;
    this.#now = origin?.now ?? 0;
  }

  static of(records: Iterable<ClusterRecord>, now = 0): ClusterState {
    const state = new ClusterState();
    state.setNow(now);
    for (const record of records) state.put(record);
    return state;
  }

  fork(): ClusterState {
    return new ClusterState(this);
  }

  /** A fixed time, or a clock for the live view to follow. */
  setNow(now: number | (() => number)): void {
    this.#now = now;
  }

  apply(change: Change): Transition[] {
    return change.op === 'put' ? this.put(change.record) : this.remove(change.ref);
  }

  /** No transition where nothing changed, and two where it replaces another object of the same name. */
  put(after: ClusterRecord): Transition[] {
    // The very string that its pods have, which is found much sooner than an equal one.
    const key = after.kind === 'Node' ? intern(after.name) : after.name;
    const before = this.#tables[after.kind].get(after.namespace, key);
    if (sameContent(before, after)) return [];
    this.#write(after, key, before, after);
    if (!before) return [{ before, after }];
    if (before.uid === after.uid) return [{ before, after }];
    return [
      { before, after: undefined },
      { before: undefined, after },
    ];
  }

  /** `put` for each, where nobody needs the transitions. New pods are indexed at once where siblings come in a run. */
  putAll(records: Iterable<ClusterRecord>): void {
    const table = this.#tables.Pod;
    let run: Siblings | undefined;
    for (const record of records) {
      const isNewPod = record.kind === 'Pod' && !table.get(record.namespace, record.name);
      if (isNewPod) table.replace(record.namespace, record.name, undefined, record);
      if (isNewPod && run && areSiblings(run[0], record)) {
        run.push(record);
        continue;
      }
      if (run) this.#indexSiblings(run);
      run = isNewPod ? [record] : undefined;
      if (!isNewPod) this.put(record);
    }
    if (run) this.#indexSiblings(run);
  }

  remove(ref: Extract<Change, { op: 'delete' }>['ref']): Transition[] {
    const before = this.#tables[ref.kind].get(ref.namespace, ref.name);
    if (!before || (ref.uid && ref.uid !== before.uid)) return [];
    this.#write(before, ref.name, before, undefined);
    return [{ before, after: undefined }];
  }

  #write(subject: ClusterRecord, key: string, before?: ClusterRecord, after?: ClusterRecord): void {
    if (subject.kind === 'Pod') this.#indexPod(before as PodRecord | undefined, after as PodRecord | undefined);
    else if (subject.namespace) this.#byNamespace.replace(`${subject.kind}/${subject.namespace}`, before, after);
    this.#storage.replace(before, after);
    if (isController(subject)) {
      this.#writeController(
        subject,
        key,
        before as ControllerRecord | undefined,
        after as ControllerRecord | undefined,
      );
    } else {
      this.#tables[subject.kind].replace(subject.namespace, key, before, after);
    }
    if (subject.kind === 'Node')
      this.#indexNode(subject.name, before as NodeRecord | undefined, after as NodeRecord | undefined);
    this.#revision++;
  }

  #indexNode(name: string, before?: NodeRecord, after?: NodeRecord): void {
    if (!this.#sortedNodes) return;
    (this.#amendedNodes ??= new Map()).set(name, after);
    if (!before || !after || !keepsRoster(before, after)) [this.#keepsRoster, this.#loads] = [false, undefined];
  }

  #indexPod(before?: PodRecord, after?: PodRecord): void {
    this.#pods.replace(before, after);
    this.#podsByWorkload.move(before, after, this.#workloadKeyOf, BoundPods.after);
    if (before?.node) this.#loads?.outdate(before.node);
    if (after?.node && after.node !== before?.node) this.#loads?.outdate(after.node);
  }

  #indexSiblings(pods: Siblings): void {
    this.#pods.addSiblings(pods);
    const workload = this.#workloadKeyOf(pods[0]);
    if (workload) this.#podsByWorkload.add(workload, pods);
    for (const pod of pods) {
      this.#storage.replace(undefined, pod);
      if (pod.node) this.#loads?.outdate(pod.node);
    }
    this.#revision += pods.length;
  }

  #writeController(subject: ControllerRecord, key: string, before?: ControllerRecord, after?: ControllerRecord): void {
    const staysPut = before && after && sameContent(before.owner, after.owner);
    const regrouped = staysPut || this.count('Pod') === 0 ? [] : this.#podsOwnedBy(subject, before);
    for (const pod of regrouped) this.#podsByWorkload.move(pod, undefined, this.#workloadKeyOf);
    this.#tables[subject.kind].replace(subject.namespace, key, before, after);
    this.#lastResolved = undefined;
    if (before && !staysPut) this.#workloadsByOwner.clear();
    this.#controllersByWorkload.move(before, after, this.#workloadKeyOf);
    for (const pod of regrouped) this.#podsByWorkload.move(undefined, pod, this.#workloadKeyOf);
  }

  /** A pod can arrive before its owner, or outlive it; the owner's record may then put it in another workload. */
  #podsOwnedBy({ kind, namespace, name }: ControllerRecord, before?: ControllerRecord) {
    const own = { kind, namespace, name };
    if (kind === 'Rollout') {
      const made = this.podsMatching(namespace, { matchExpressions: [{ key: ROLLOUTS_HASH, operator: 'Exists' }] });
      return made.filter(({ owner }) => owner?.name.startsWith(name));
    }
    const guess = guessedDeployment(own);
    const homes = before?.owner ? [own, { ...before.owner, namespace }] : [own, guess, { ...guess, kind: 'Rollout' }];
    const pods = new Set<PodRecord>();
    for (const home of homes) {
      for (const pod of this.podsOf(home)) if (pod.owner?.kind === kind && pod.owner.name === name) pods.add(pod);
    }
    return pods;
  }

  readonly #workloadKeyOf = (record: PodRecord | ControllerRecord): string | undefined => {
    const workload = this.workloadOf(record);
    return workload && workloadKey(workload);
  };

  get revision(): number {
    return this.#revision;
  }

  get now(): number {
    return typeof this.#now === 'number' ? this.#now : this.#now();
  }

  get info(): ClusterInfoRecord | undefined {
    return this.get('ClusterInfo', '', CLUSTER_INFO_NAME);
  }

  get storage(): StorageQueries {
    return this.#storage;
  }

  wasRead<K extends ListedKind>(kind: K, field?: FieldPath<RecordsByKind[K]>): boolean {
    const { info } = this;
    if (info && !wasKindRead(info, kind)) return false;
    return !field || !unreadFields(info, kind).some((unread) => `${field}.`.startsWith(`${unread}.`));
  }

  get<K extends Kind>(kind: K, namespace: string, name: string): RecordsByKind[K] | undefined {
    return this.#tables[kind].get(namespace, name) as RecordsByKind[K] | undefined;
  }

  list<K extends Kind>(kind: K, namespace?: string): RecordsByKind[K][] {
    if (namespace && kind === 'Pod') return this.podsMatching(namespace, {}) as RecordsByKind[K][];
    const records = namespace ? [...this.#byNamespace.get(`${kind}/${namespace}`)] : [];
    if (!namespace) this.#tables[kind].forEach((record) => records.push(record));
    return records as RecordsByKind[K][];
  }

  count(kind: Kind): number {
    return this.#tables[kind].size;
  }

  node(name: string): NodeRecord | undefined {
    return this.#tables.Node.get('', name) as NodeRecord | undefined;
  }

  nodes(): readonly NodeRecord[] {
    this.#sortedNodes ??= this.list('Node').sort(byName);
    if (this.#amendedNodes) {
      this.#sortedNodes = (this.#keepsRoster ? withAmended : withOtherRoster)(this.#sortedNodes, this.#amendedNodes);
      [this.#amendedNodes, this.#keepsRoster] = [undefined, true];
    }
    return this.#sortedNodes;
  }

  load(nodeName: string): NodeLoad {
    return this.#pods.load(nodeName);
  }

  loads(): readonly NodeLoad[] {
    const loadOf = ({ name }: NodeRecord) => this.load(name);
    return (this.#loads ??= new NodeLoads(this.nodes(), this.nodes().map(loadOf))).current(loadOf);
  }

  podsOn(nodeName: string): ReadonlySet<PodRecord> {
    return this.#pods.on(nodeName);
  }

  pendingPods(): ReadonlySet<PodRecord> {
    return this.#pods.pending();
  }

  nominatedPods(): ReadonlySet<PodRecord> {
    return this.#pods.nominated();
  }

  unreadyPods(): ReadonlySet<PodRecord> {
    return this.#pods.unready();
  }

  podsMatching(namespace: string, selector: LabelSelector | undefined): PodRecord[] {
    return selector ? this.#pods.matching(namespace, selector) : [];
  }

  boundPodsMatching(namespace: string, selector: LabelSelector | undefined): BoundPods[] {
    return selector ? this.#pods.boundMatching(namespace, selector) : [];
  }

  affinityGroupsToward(namespace: string): (readonly AffinityGroup[])[] {
    return this.#pods.byAffinity.toward(namespace);
  }

  podsOfGroup(group: AffinityGroup): BoundPods {
    return this.#pods.byAffinity.podsOf(group);
  }

  podsWithAffinityToward(namespace: string): (readonly PodRecord[])[] {
    return this.affinityGroupsToward(namespace).flatMap((groups) => groups.map((each) => this.podsOfGroup(each).pods));
  }

  workloadOf(record: PodRecord | ControllerRecord): WorkloadRef | undefined {
    if (record.kind !== 'Pod') return workloadOfController(record);
    if (!this.#lastResolved || !areSiblings(this.#lastResolved.pod, record)) {
      this.#lastResolved = { pod: record, workload: this.#workloadOfPod(record) };
    }
    return this.#lastResolved.workload;
  }

  #workloadOfPod(pod: PodRecord): WorkloadRef | undefined {
    const { owner, namespace } = pod;
    if (!owner || pod.mirror) return undefined;
    const known = this.#workloadsByOwner.get(owner);
    if (known?.namespace === namespace) return known;
    const workload = workloadThroughOwner(this, namespace, owner);
    if (workload) this.#workloadsByOwner.set(owner, workload);
    return workload ?? workloadOfOwner(this, pod, owner);
  }

  workloads(): WorkloadRef[] {
    return [...new Set([...this.#controllersByWorkload.keys(), ...this.#podsByWorkload.keys()])].map(parseWorkloadKey);
  }

  podsOf(workload: WorkloadRef): ReadonlySet<PodRecord> {
    return this.#podsByWorkload.get(workloadKey(workload));
  }

  boundPodsOf(workload: WorkloadRef): BoundPods {
    return this.#podsByWorkload.summary(workloadKey(workload), BoundPods.among, BoundPods.with) ?? BoundPods.NONE;
  }

  controllersOf(workload: WorkloadRef): ReadonlySet<ControllerRecord> {
    return this.#controllersByWorkload.get(workloadKey(workload));
  }
}
