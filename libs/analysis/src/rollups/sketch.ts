import { sumOf } from '@bayplan/common';
import type { ByteReader, ByteWriter } from './bytes';

const RELATIVE_ERROR = 0.01;
const GROWTH = (1 + RELATIVE_ERROR) / (1 - RELATIVE_ERROR);
const LOG_GROWTH = Math.log(GROWTH);
/** Smaller values count as zero. In millicores, it is the nanocore that the metrics API reports in. */
const SMALLEST = 1e-6;
/** The extremes are stored in thousandths. */
const STORED_PER_UNIT = 1000;

const binOf = (value: number) => (value < SMALLEST ? 0 : 1 + Math.ceil(Math.log(value / SMALLEST) / LOG_GROWTH));
const middleOf = (bin: number) => (bin === 0 ? 0 : (SMALLEST * 2 * GROWTH ** (bin - 1)) / (GROWTH + 1));

/**
 * A DDSketch: weights in bins that widen geometrically. Every quantile is within 1% of the exact one, however often
 * it is merged, since merging only adds weights. The bins are sparse: an hour of one container fills a few dozen.
 */
export class Sketch {
  readonly #weights = new Map<number, number>();
  #least = Infinity;
  #most = 0;

  /** The weight is a whole number. */
  add(value: number, weight: number): void {
    this.#addTo(binOf(value), weight);
    this.#widen(value, value);
  }

  merge(other: Sketch): void {
    for (const [bin, weight] of other.#weights) this.#addTo(bin, weight);
    this.#widen(other.#least, other.#most);
  }

  /** A value between two readings: it counts for the peak, and for no quantile. */
  reach(value: number): void {
    this.#most = Math.max(this.#most, value);
  }

  mergePeak(other: Sketch): void {
    this.reach(other.#most);
  }

  get weight(): number {
    return sumOf([...this.#weights.values()], (weight) => weight);
  }

  get peak(): number | undefined {
    return this.#weights.size > 0 ? this.#most : undefined;
  }

  /** By nearest rank: the least value with this share of the weight at or below it. */
  quantile(share: number): number | undefined {
    const bins = this.#sortedBins();
    const rank = share * this.weight;
    let passed = 0;
    const found = bins.find(([, weight]) => (passed += weight) >= rank);
    return found && Math.min(this.#most, Math.max(this.#least, middleOf(found[0])));
  }

  write(out: ByteWriter): void {
    let previous = 0;
    out.each(this.#sortedBins(), ([bin, weight]) => {
      out.number(bin - previous);
      out.number(weight);
      previous = bin;
    });
    if (this.#weights.size === 0) return;
    out.number(Math.floor(this.#least * STORED_PER_UNIT));
    out.number(Math.max(this.#most * STORED_PER_UNIT, Number(this.#most > 0)));
  }

  static read(input: ByteReader): Sketch {
    const sketch = new Sketch();
    let bin = 0;
    input.each(() => sketch.#addTo((bin += input.number()), input.number()));
    if (sketch.#weights.size > 0) sketch.#widen(input.number() / STORED_PER_UNIT, input.number() / STORED_PER_UNIT);
    return sketch;
  }

  #addTo(bin: number, weight: number): void {
    this.#weights.set(bin, (this.#weights.get(bin) ?? 0) + weight);
  }

  #widen(least: number, most: number): void {
    this.#least = Math.min(this.#least, least);
    this.#most = Math.max(this.#most, most);
  }

  #sortedBins(): [number, number][] {
    return [...this.#weights].sort(([a], [b]) => a - b);
  }
}
