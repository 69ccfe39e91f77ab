import {
  isActive,
  isDaemonPod,
  labelsBeforeBinding,
  workloadKey,
  type NodeRecord,
  type PodRecord,
  type PodTemplate,
  type Transition,
  type WorkloadRef,
} from '@bayplan/cluster';
import { byName, type Work } from '@bayplan/common';
import type { Actor } from '../core/actor';
import type { ApiServer } from '../core/api-server';
import { isDisruption, type SimulationEvent } from '../core/events';
import { isHealthy } from '../objects/budgets';
import { daemonPod, daemonsIn, nodeOfDaemonPod, wantsNode } from '../objects/daemon-pods';
import { nextRevision, workloadRefOf, type TemplatedController } from '../objects/next-revision';
import { freshSpec } from '../objects/replacement';
import { scaled } from '../objects/rolling-update';

const ROLLED = { type: 'deleted', by: 'rollout' } as const;

/** A rolling update, node by node in the order of their pods' names. The real order is arbitrary. */
interface Update {
  readonly workload: WorkloadRef;
  readonly revision: PodTemplate;
  readonly hadPods: boolean;
  readonly surges: boolean;
  /** How many more nodes may be changing at once. */
  slack: number;
  readonly atOnce: number;
  /** The healthy old pods that wait for their turn. The next is last. */
  readonly serving: PodRecord[];
}

/** Keeps a pod on each node that the DaemonSet wants. */
export class DaemonSets implements Actor {
  readonly #updates = new Map<string, Update>();
  /** What to do once the pod with this UID is Ready, or has gone. */
  readonly #onReady = new Map<string, () => void>();
  readonly #onGone = new Map<string, () => void>();
  readonly #due = { create: [] as (() => void)[], remove: [] as (() => void)[] };

  constructor(private readonly api: ApiServer) {}

  /** Their pods are queued before any that were refused is tried again, as on a node that is still starting. */
  *coverNodes(nodes: readonly NodeRecord[], like?: NodeRecord): Work<void> {
    const { view } = this.api;
    for (const { workload, revision, wants } of daemonsIn(view)(like)) {
      for (const node of nodes) {
        // A node that was still starting may have its pod already.
        const isCovered = [...view.podsOn(node.name)].some((pod) => pod.owner?.name === workload.name);
        if (wants(node) && !isCovered) this.api.createPod(daemonPod(view, workload, revision, node.name));
        yield;
      }
    }
  }

  *update(set: TemplatedController): Work<void> {
    const { api } = this;
    const workload = workloadRefOf(set);
    const revision = nextRevision(api.view, workload, set.template);
    const old = [...api.view.podsOf(workload)].filter(isActive).sort(byName);
    const wanted = new Set(api.view.nodes().flatMap((node) => (wantsNode(set.template, node) ? node.name : [])));
    const maxSurge = scaled(set.strategy?.maxSurge ?? 0, wanted.size, Math.ceil);
    const atOnce = maxSurge || scaled(set.strategy?.maxUnavailable ?? 0, wanted.size, Math.ceil) || 1;
    const update: Update = {
      workload,
      revision,
      hadPods: old.length > 0,
      surges: maxSurge > 0,
      slack: atOnce,
      atOnce,
      serving: [],
    };
    this.#updates.set(workloadKey(workload), update);
    api.put(set);
    // Only a pod that is healthy, and wanted where it is, waits for its turn.
    for (const pod of old) {
      const isWanted = pod.node === undefined || wanted.has(pod.node);
      if (isHealthy(api.view, pod) && wanted.delete(pod.node ?? '')) update.serving.push(pod);
      else api.deletePod(pod, isWanted ? ROLLED : { type: 'deleted', by: 'deselected' }, true);
      yield;
    }
    update.serving.reverse();
    for (const node of wanted) {
      update.slack--;
      this.#startOn(node, update);
      yield;
    }
  }

  heard(event: SimulationEvent): void {
    if (!isDisruption(event) || !isDaemonPod(event.pod) || !isActive(event.pod)) return;
    const { pod } = event;
    this.#onGone.set(pod.uid, () => {
      const { view } = this.api;
      const [workload, node] = [view.workloadOf(pod), view.node(nodeOfDaemonPod(pod) ?? '')];
      const template = { labels: labelsBeforeBinding(view, pod), spec: freshSpec(pod.spec) };
      if (workload && node?.ready) this.api.createPod(daemonPod(view, workload, template, node.name), pod);
    });
  }

  changed({ before, after }: Transition): void {
    const pod = after ?? before;
    if (pod.kind !== 'Pod' || (after && !pod.ready)) return;
    const [waiting, due] = after ? [this.#onReady, this.#due.remove] : [this.#onGone, this.#due.create];
    const task = waiting.get(pod.uid);
    if (task && waiting.delete(pod.uid)) due.push(task);
  }

  *create(): Work<boolean> {
    return yield* runAll(this.#due.create);
  }

  *remove(): Work<boolean> {
    let movedAny = yield* runAll(this.#due.remove);
    for (const update of this.#updates.values()) {
      while (update.slack > 0 && update.serving.length > 0) {
        const next = update.serving.pop();
        const pod = next && this.api.current(next);
        if (pod?.node === undefined || !isHealthy(this.api.view, pod)) continue;
        this.#replace(pod, pod.node, update);
        movedAny = true;
        yield;
      }
    }
    return movedAny;
  }

  *rest(): Work<void> {
    for (const [key, { workload, hadPods, slack, atOnce }] of this.#updates) {
      if (slack === atOnce) this.#updates.delete(key);
      if (hadPods) this.api.announce({ type: 'rollout-rested', workload, finished: slack === atOnce, mayStall: false });
      yield;
    }
  }

  #replace(pod: PodRecord, node: string, update: Update): void {
    update.slack--;
    if (update.surges) return this.#startOn(node, update, pod);
    this.#onGone.set(pod.uid, () => this.#startOn(node, update));
    this.api.deletePod(pod, ROLLED);
  }

  #startOn(node: string, update: Update, surgedOver?: PodRecord): void {
    const { api } = this;
    const pod = daemonPod(api.view, update.workload, update.revision, node);
    api.createPod(pod);
    this.#onReady.set(pod.uid, () => {
      update.slack++;
      const old = surgedOver && api.current(surgedOver);
      if (old) api.deletePod(old, ROLLED);
    });
  }
}

function* runAll(tasks: (() => void)[]): Work<boolean> {
  if (tasks.length === 0) return false;
  for (const task of tasks.splice(0)) {
    task();
    yield;
  }
  return true;
}
