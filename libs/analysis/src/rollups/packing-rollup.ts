import { amountEntries, amountsFrom, noAmounts, type Amounts, type AmountsByResource } from '../capacity/amounts';
import { ByteReader, ByteWriter } from './bytes';
import { Extent, startOf, type Rollup } from './rollup';

const FORMAT = 1;
import { entryOf, HOUR_MS } from '@bayplan/common';

export const PACKING_STEP_MS = 5 * 60_000;

/** In stored order. */
const FIELDS = ['allocatable', 'requested', 'daemonSets', 'limits', 'free', 'stranded', 'used', 'measured'] as const;
const NOTHING = noAmounts();

export type PackingPoint = AmountsByResource & { nodes: number };

/** The mean of some readings of a node or a group of nodes. */
export class MeanPacking {
  readings = 0;
  /** Usage is the mean of these alone: a reading without it does not count as zero. */
  usageReadings = 0;
  nodes = 0;
  resources = new Map<string, Amounts>();

  static of(point: PackingPoint): MeanPacking {
    const mean = new MeanPacking();
    mean.readings = 1;
    mean.usageReadings = Number(point.cpuMillis.used !== null);
    mean.nodes = point.nodes;
    mean.resources = new Map(amountEntries(point));
    return mean;
  }

  merge(other: MeanPacking): void {
    const share = other.readings / (this.readings += other.readings);
    const usageShare = other.usageReadings / (this.usageReadings += other.usageReadings) || 0;
    this.nodes += (other.nodes - this.nodes) * share;
    for (const name of other.resources.keys()) entryOf(this.resources, name, noAmounts);
    for (const [name, into] of this.resources) {
      const from = other.resources.get(name) ?? NOTHING;
      for (const field of FIELDS) {
        if (into[field] === null && from[field] === null) continue;
        const mean = into[field] ?? 0;
        into[field] =
          mean + ((from[field] ?? 0) - mean) * (field === 'used' || field === 'measured' ? usageShare : share);
      }
    }
  }

  point(): PackingPoint {
    const rounded = (amounts: Amounts) => {
      const whole = { ...amounts };
      for (const field of FIELDS) if (amounts[field] !== null) whole[field] = Math.round(amounts[field]);
      return whole;
    };
    const entries = [...this.resources].map(([name, amounts]) => [name, rounded(amounts)] as const);
    return { nodes: Math.round(this.nodes), ...amountsFrom(entries) };
  }
}

/** Most amounts stay the same from step to step, so only those that differ are stored, behind a mask. */
function writeAmounts(out: ByteWriter, amounts: Amounts, previous: Amounts): void {
  const stored = (value: number | null) => (value === null ? 0 : Math.round(value) + 1);
  const changed = FIELDS.filter((field) => stored(amounts[field]) !== stored(previous[field]));
  out.number(changed.reduce((mask, field) => mask | (1 << FIELDS.indexOf(field)), 0));
  for (const field of changed) out.number(stored(amounts[field]));
}

function readAmounts(input: ByteReader, previous: Amounts): Amounts {
  const mask = input.number();
  const amounts = { ...previous };
  for (const [bit, field] of FIELDS.entries()) if (mask & (1 << bit)) amounts[field] = input.number() - 1;
  return amounts.used === -1 ? { ...amounts, used: null } : amounts;
}

/** An hour of a node's, pool's, zone's or cluster's packing and usage. */
export class PackingRollup implements Rollup<PackingRollup> {
  /** By the step's offset in the hour. */
  readonly steps = new Map<number, MeanPacking>();
  readonly #extent = new Extent();

  add(point: PackingPoint, time: number): void {
    this.#step(startOf(time % HOUR_MS, PACKING_STEP_MS)).merge(MeanPacking.of(point));
    this.#extent.include(time);
  }

  absorb(later: PackingRollup): void {
    if (!this.#extent.extend(later.#extent)) return;
    for (const [offsetMs, mean] of later.steps) this.#step(offsetMs).merge(mean);
  }

  encode(): Uint8Array {
    const out = new ByteWriter(FORMAT);
    const means = [...this.steps.values()];
    this.#extent.write(out);
    out.each(this.steps, ([offsetMs, { readings, usageReadings, nodes }]) => {
      for (const value of [offsetMs / PACKING_STEP_MS, readings, usageReadings, nodes]) out.number(value);
    });
    out.each(new Set(means.flatMap(({ resources }) => [...resources.keys()])), (name) => {
      out.text(name);
      let previous = NOTHING;
      for (const { resources } of means) {
        const amounts = resources.get(name) ?? NOTHING;
        writeAmounts(out, amounts, previous);
        previous = amounts;
      }
    });
    return out.done();
  }

  static decode(bytes: Uint8Array): PackingRollup {
    const input = new ByteReader(bytes, FORMAT);
    const rollup = new PackingRollup();
    rollup.#extent.read(input);
    input.each(() => {
      const mean = rollup.#step(input.number() * PACKING_STEP_MS);
      mean.readings = input.number();
      mean.usageReadings = input.number();
      mean.nodes = input.number();
    });
    input.each(() => {
      const name = input.text();
      let previous = NOTHING;
      for (const { resources } of rollup.steps.values()) resources.set(name, (previous = readAmounts(input, previous)));
    });
    return rollup;
  }

  #step(offsetMs: number): MeanPacking {
    return entryOf(this.steps, offsetMs, () => new MeanPacking());
  }
}
