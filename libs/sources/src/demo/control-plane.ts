import {
  admitted,
  byName,
  ClusterState,
  imaginedPod,
  normalise,
  runningOn,
  type Change,
  type ClusterRecord,
  type ControllerRecord,
  type Fields,
  type Kind,
  type PlacementEvent,
  type PodRecord,
  type PodSpec,
  type RecordsByKind,
} from '@bayplan/cluster';
import { fitOf } from '@bayplan/scheduler';
import { Random } from './random';

const SEED = 20;
const WRITE_MS = 400;

interface Watcher {
  change(change: Change, time: number): void;
  event(event: PlacementEvent, time: number): void;
}

/** Stands in for the API server, the scheduler and the kubelets. Where a pod goes is the scheduler model's decision. */
export class ControlPlane {
  readonly state = new ClusterState();
  readonly random = new Random(SEED);
  watcher: Watcher | undefined;
  /** Each write takes a moment, but the clock never passes this. */
  latest = Infinity;
  #uids = 0;

  constructor(public now: number) {}

  /** Creates the object, or updates the one of its name. */
  apply<K extends Kind>(kind: K, manifest: Fields): RecordsByKind[K] {
    const result = normalise(kind, manifest);
    if (result.outcome !== 'record') throw new Error(`The demo made an odd ${kind}: ${JSON.stringify(result)}`);
    const { record } = result;
    const { uid, createdAt } = this.state.get(kind, record.namespace, record.name) ?? this.#identity();
    return this.put({ ...record, uid, createdAt }) as RecordsByKind[K];
  }

  put<R extends ClusterRecord>(record: R): R {
    this.#write({ op: 'put', record });
    return record;
  }

  remove({ kind, namespace, name, uid }: ClusterRecord): void {
    this.#write({ op: 'delete', ref: { kind, namespace, name, uid } });
  }

  report({ kind, namespace, name, uid }: ClusterRecord, reason: string, message: string): void {
    const about = { kind, namespace, name, uid };
    this.watcher?.event({ uid: this.#identity().uid, reason, message, count: 1, at: this.now, about }, this.now);
  }

  createPod(owner: ControllerRecord, name: string, more: Partial<PodSpec> = {}): void {
    if (!owner.template) return;
    const { labels } = owner.template;
    const spec = { ...admitted(owner.template), ...more };
    const pod = imaginedPod(owner.namespace, name, { labels, spec, owner: { kind: owner.kind, name: owner.name } });
    this.#schedule(this.put({ ...pod, ...this.#identity() }));
  }

  deletePod(pod: PodRecord, disruption?: string): void {
    if (pod.node) this.put({ ...pod, deletionAt: this.now, ready: false, disruption });
    this.remove(pod);
  }

  retryPending(): void {
    for (const pod of [...this.state.pendingPods()].sort(byName)) this.#schedule(pod);
  }

  #schedule(pod: PodRecord): void {
    const fit = fitOf(this.state, pod);
    const node = this.random.pick(fit.best());
    if (node) {
      const bound = this.put({ ...pod, node, scheduledAt: this.now, refusal: undefined });
      this.put(runningOn(bound, node));
    } else if (!pod.refusal) {
      const message = fit.message() ?? '';
      this.report(this.put({ ...pod, refusal: { message, since: this.now } }), 'FailedScheduling', message);
    }
  }

  #identity() {
    return { uid: `demo-${++this.#uids}`, createdAt: this.now };
  }

  #write(change: Change): void {
    if (this.state.apply(change).length === 0) return;
    this.watcher?.change(change, this.now);
    this.now = Math.min(this.now + WRITE_MS, this.latest);
  }
}
