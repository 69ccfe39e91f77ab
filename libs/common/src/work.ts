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
