/** What long work is doing, and how far it has come. */
export interface Progress {
  /** Such as "Losing each zone and node". */
  readonly doing: string;
  /** It is read only when it is shown, so a getter keeps it current at no cost to a hot loop. */
  readonly done?: number;
  /** Only where it is known beforehand. */
  readonly total?: number;
  /** What is counted, in the plural. */
  readonly unit?: string;
}

/**
 * A long computation. It yields often, so that whoever runs it can serve other requests, or abandon it. A `Progress`
 * that it yields stands until the next one, so a part that other work repeats should yield none.
 */
export type Work<T> = Generator<Progress | void, T, void>;

/** Runs work to its end at once. */
export function finish<T>(work: Work<T>): T {
  for (;;) {
    const step = work.next();
    if (step.done) return step.value;
  }
}

/** For code that is not itself `Work`, but is given a function that runs some. */
export function* announce(progress: Progress): Work<void> {
  yield progress;
}

const ITEMS_PER_STEP = 512;

export function* mapInSteps<T, U>(items: readonly T[], change: (item: T) => U): Work<U[]> {
  const changed: U[] = [];
  for (const item of items) if (changed.push(change(item)) % ITEMS_PER_STEP === 0) yield;
  return changed;
}

/** The same order as `toSorted` gives, for lists that it would take tens of milliseconds over. */
export function* sortInSteps<T extends object>(items: readonly T[], compare: (a: T, b: T) => number): Work<T[]> {
  if (items.length <= ITEMS_PER_STEP) return items.toSorted(compare);
  const left = yield* sortInSteps(items.slice(0, items.length >> 1), compare);
  const right = yield* sortInSteps(items.slice(left.length), compare);
  const merged: T[] = [];
  let [l, r] = [0, 0];
  for (let a = left[l], b = right[r]; a && b; a = left[l], b = right[r]) {
    const isRightFirst = compare(a, b) > 0;
    if (isRightFirst) r++;
    else l++;
    if (merged.push(isRightFirst ? b : a) % ITEMS_PER_STEP === 0) yield;
  }
  return merged.concat(left.slice(l), right.slice(r));
}
