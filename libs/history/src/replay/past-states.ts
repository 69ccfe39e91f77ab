import type { ClusterRecord, ClusterView } from '@bayplan/cluster';
import { sameContent, type Progress } from '@bayplan/common';
import { forEachInSlices, Slices, trackProgress, unlessAborted } from '@bayplan/slices';
import { LRUCache } from 'lru-cache';
import pLimit from 'p-limit';
import { nearestCheckpoint, replay, restore, type ReplayContext } from './replay';

// A past state may be a fork of the live view, and so retains all that changes while it is kept.
const KEEP_MS = 20_000;
const KEEP_STATES = 2;
const CONFIGURED = ['ConfiguredPool', 'PriceList'] as const;

/** A state whose place in the log is known. */
export interface LoggedState {
  readonly seq: number;
  readonly view: ClusterView;
}

export interface LiveState {
  readonly view: ClusterView;
  /** Roughly where the live view is in the log; undefined where this process is not recording. */
  readonly headSeq: number | undefined;
  anchor(): Promise<LoggedState | undefined>;
}

const newCache = () => new LRUCache<number, ClusterView>({ max: KEEP_STATES, ttl: KEEP_MS, ttlAutopurge: true });

/** Rebuilds past states, one at a time, from whatever is nearest: the live view, a recent result or a checkpoint. */
export class PastStates {
  readonly #present: LiveState;
  readonly #oneAtATime = pLimit(1);
  // Only roots are built on, so that forks do not pile up on each other.
  readonly #roots = newCache();
  readonly #derived = newCache();
  readonly #retimed = new WeakMap<ClusterView, { fork: ClusterView; borrowed: readonly ClusterRecord[] }>();
  /** Of the rebuild under way, which all in the queue are waiting for. */
  #progress: Progress | undefined;

  constructor(present: LiveState) {
    this.#present = present;
  }

  /** The cluster just after an entry, with `now` as its present. Asked again soon, it gives the same view. */
  async at(reading: ReplayContext, seq: number, now: number): Promise<ClusterView> {
    const view = this.#cached(seq) ?? (await this.#rebuildInTurn(reading, seq, now));
    // What was configured then holds. For a time when nothing was, today's pools and prices are the best that is known.
    const borrowed = CONFIGURED.flatMap((kind) => (view.count(kind) === 0 ? this.#present.view.list(kind) : []));
    if (view.now === now && borrowed.length === 0) return view;
    const latest = this.#retimed.get(view);
    if (latest?.fork.now === now && sameContent(latest.borrowed, borrowed)) return latest.fork;
    const fork = view.fork();
    fork.setNow(now);
    for (const record of borrowed) fork.put(record);
    this.#retimed.set(view, { fork, borrowed });
    return fork;
  }

  #cached(seq: number): ClusterView | undefined {
    return this.#roots.get(seq) ?? this.#derived.get(seq);
  }

  async #rebuildInTurn(reading: ReplayContext, seq: number, now: number): Promise<ClusterView> {
    const onProgress = (progress?: Progress) => void (this.#progress = progress);
    const rebuild = async () =>
      this.#cached(seq) ?? this.#rebuild({ ...reading, onProgress }, seq, now).finally(onProgress);
    trackProgress(reading.signal, () => this.#progress);
    try {
      return await unlessAborted(this.#oneAtATime(rebuild), reading.signal);
    } finally {
      trackProgress(reading.signal, () => undefined);
    }
  }

  async #rebuild(reading: ReplayContext, seq: number, now: number): Promise<ClusterView> {
    reading.signal?.throwIfAborted();
    const { checkpoint, cost } = await nearestCheckpoint(reading, seq);
    const distanceTo = (other = Infinity) => Math.abs(other - seq);
    const fromHead = distanceTo(this.#present.headSeq);
    const [root] = [...this.#roots].sort(([a], [b]) => distanceTo(a) - distanceTo(b));
    if (root && distanceTo(root[0]) < Math.min(cost, fromHead)) {
      const state = root[1].fork();
      await replay(reading, state, root[0], seq);
      state.setNow(now);
      this.#derived.set(seq, state);
      return state;
    }
    // An anchor needs a write, and a checkpoint does not.
    const head = fromHead < cost ? await this.#present.anchor().catch(() => undefined) : undefined;
    const state = head ? head.view.fork() : await restore(reading, this.#present.view, checkpoint, seq);
    if (head) await replay(reading, state, head.seq, seq);
    // The first fork would otherwise add them all up without a pause.
    await forEachInSlices(state.nodes(), new Slices('asked'), ({ name }) => state.load(name));
    state.setNow(now);
    this.#roots.set(seq, state);
    return state;
  }
}
