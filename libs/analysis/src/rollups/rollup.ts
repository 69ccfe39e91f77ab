import type { ByteReader, ByteWriter } from './bytes';

export const startOf = (time: number, spanMs: number): number => Math.floor(time / spanMs) * spanMs;

/** What was seen of one subject in one hour or day. */
export interface Rollup<T> {
  /** Takes in later readings. Doing so again changes nothing, so a write whose outcome is unknown can be repeated. */
  absorb(later: T): void;
  encode(): Uint8Array;
}

/** The times of a rollup's first and last readings. */
export class Extent {
  #firstAt = 0;
  #lastAt = 0;

  get lastAt(): number {
    return this.#lastAt;
  }

  include(time: number): void {
    this.#firstAt ||= time;
    this.#lastAt = time;
  }

  /** False, with no change, where the other overlaps this: its readings, or another collector's, are counted already. */
  extend(later: Extent): boolean {
    if (later.#firstAt <= this.#lastAt) return false;
    this.include(later.#firstAt);
    this.include(later.#lastAt);
    return true;
  }

  /** Widens it to take in another of the same hour. */
  cover(other: Extent): void {
    if (other.#firstAt === 0) return;
    this.#firstAt = Math.min(this.#firstAt || Infinity, other.#firstAt);
    this.#lastAt = Math.max(this.#lastAt, other.#lastAt);
  }

  write(out: ByteWriter): void {
    out.number(this.#firstAt);
    out.number(this.#lastAt - this.#firstAt);
  }

  read(input: ByteReader): void {
    this.#firstAt = input.number();
    this.#lastAt = this.#firstAt + input.number();
  }
}
