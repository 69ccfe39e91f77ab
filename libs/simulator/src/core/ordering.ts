import type { NodeRecord, PodRecord } from '@bayplan/cluster';

/** What may happen next. The controllers, the scheduler and the kubelets race one another. */
export const TURNS = ['create', 'remove', 'bind', 'start', 'exit'] as const;

export type Turn = (typeof TURNS)[number];

/** Settles everything that Kubernetes leaves to timing or to chance. One ordering serves one simulation. */
export interface Ordering {
  /** The first of these that can happen does. */
  turns(): readonly Turn[];
  /** Whether the pods that are starting become Ready at once, or one by one. */
  startsTogether(): boolean;
  /** Among nodes with the same best score. */
  pickNode(tied: readonly NodeRecord[]): NodeRecord | undefined;
  /** The index of the pod that reaches the scheduler next, among those of one priority. By default they go by name. */
  pickPod?(waiting: readonly PodRecord[]): number;
  /** For pods that their ReplicaSet ranks equally, and for those that a drain evicts. */
  shuffle<T>(items: readonly T[]): T[];
}

const USUAL: readonly Turn[] = ['create', 'bind', 'remove', 'start', 'exit'];

/** A removed pod is gone before its replacement is placed. */
const QUICK_EXITS: readonly Turn[] = ['exit', 'create', 'bind', 'remove', 'start'];

const TIMINGS: readonly (readonly Turn[])[] = [
  // Old pods take long to terminate, and so are counted for as long as can be.
  USUAL,
  ['exit', 'create', 'remove', 'bind', 'start'],
  ['create', 'remove', 'bind', 'start', 'exit'],
  QUICK_EXITS,
];

/** How many orderings of the series come before it repeats a timing. */
export const EXTREMES_OF_TIMING = TIMINGS.length;

/** Pods bind at once, start together and are slow to terminate; ties go to the first node by name. */
export const USUAL_ORDERING: Ordering = {
  turns: () => USUAL,
  startsTogether: () => true,
  pickNode: ([first]) => first,
  shuffle: (items) => [...items],
};

export const QUICK_EXIT_ORDERING: Ordering = { ...USUAL_ORDERING, turns: () => QUICK_EXITS };

/** A linear congruential generator: the same cluster must give the same answer. */
export function sequence(seed: number): (below: number) => number {
  let state = Math.imul(seed + 1, 0x9e3779b1);
  return (below) => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return Math.floor((state / 2 ** 32) * below);
  };
}

/**
 * The `index`th of a fixed series. It begins with the extremes of timing, and goes on to arbitrary interleavings.
 * Two in three give each tie to a node with the highest `harmOf`, which plain chance would seldom do throughout.
 */
export function orderingAt(index: number, harmOf: (node: NodeRecord) => number): Ordering {
  const next = sequence(index);
  const shuffle = <T>(items: readonly T[]): T[] =>
    items
      .map((item) => ({ item, key: next(2 ** 30) }))
      .sort((a, b) => a.key - b.key)
      .map(({ item }) => item);
  const round = Math.floor(index / TIMINGS.length);
  const timing = round < 2 ? TIMINGS[index % TIMINGS.length] : undefined;
  return {
    turns: () => timing ?? shuffle(USUAL),
    startsTogether: () => (timing ? round === 0 : next(2) === 0),
    shuffle,
    pickNode(tied) {
      if (index % 3 === 2 || tied.length < 2) return tied[next(tied.length)];
      const harms = tied.map(harmOf);
      const most = harms.reduce((a, b) => Math.max(a, b));
      const worst = tied.filter((_, i) => harms[i] === most);
      return worst[next(worst.length)];
    },
  };
}
