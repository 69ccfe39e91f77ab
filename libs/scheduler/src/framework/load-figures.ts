import type { NodeLoad } from '@bayplan/cluster';
import { isIdentical } from '@bayplan/common';
import { zeros } from './scores';

export type Recount = (load: NodeLoad, row: number) => NodeLoad;

const MAX_KEPT_SCORES = 256;

/** By row: a score, and the version of the load that it is for. */
interface KeptScores {
  readonly scores: Int32Array;
  readonly versions: Float64Array;
}

/**
 * A copy of the figures that every placement reads, by row. It reads hundreds of loads, which lie all over the heap,
 * and changes one. Views with the same nodes share the copy, so a row must be brought up to date just before it is read.
 */
export class LoadFigures {
  readonly cpu: Float64Array;
  readonly memory: Float64Array;
  readonly paddedCpu: Float64Array;
  readonly paddedMemory: Float64Array;
  readonly pods: Float64Array;
  readonly lowestPriority: Float64Array;
  readonly #copied: (NodeLoad | undefined)[];
  /** How often each row has been copied. */
  readonly #versions: Float64Array;
  readonly #kept = new Map<string, KeptScores>();

  constructor(
    rows: number,
    readonly recount: Recount | undefined,
  ) {
    this.cpu = new Float64Array(rows);
    this.memory = new Float64Array(rows);
    this.paddedCpu = new Float64Array(rows);
    this.paddedMemory = new Float64Array(rows);
    this.pods = new Float64Array(rows);
    this.lowestPriority = new Float64Array(rows);
    this.#copied = new Array<NodeLoad | undefined>(rows).fill(undefined);
    this.#versions = new Float64Array(rows);
  }

  update(loads: readonly NodeLoad[], row: number): void {
    if (!isIdentical(this.#copied[row], loads[row])) this.#copy(loads[row], row);
  }

  /** Parallel to the rows. `score` is asked only about those whose load has changed since it was last asked with this key. */
  scores(
    key: string,
    loads: readonly NodeLoad[],
    rows: readonly number[],
    score: (rows: readonly number[]) => readonly number[],
  ): number[] {
    const { scores, versions } = this.#keptUnder(key);
    const outdated: number[] = [];
    for (let i = 0; i < rows.length; i++) {
      const row = rows[i] ?? 0;
      this.update(loads, row);
      if (versions[row] !== this.#versions[row]) outdated.push(row);
    }
    const fresh = outdated.length > 0 ? score(outdated) : [];
    for (let i = 0; i < outdated.length; i++) {
      const row = outdated[i] ?? 0;
      scores[row] = fresh[i] ?? 0;
      versions[row] = this.#versions[row] ?? 0;
    }
    const all = zeros(rows.length);
    for (let i = 0; i < rows.length; i++) all[i] = scores[rows[i] ?? 0] ?? 0;
    return all;
  }

  #keptUnder(key: string): KeptScores {
    let kept = this.#kept.get(key);
    if (kept) return kept;
    if (this.#kept.size >= MAX_KEPT_SCORES) this.#kept.clear();
    const { length } = this.#versions;
    this.#kept.set(key, (kept = { scores: new Int32Array(length), versions: new Float64Array(length) }));
    return kept;
  }

  #copy(load: NodeLoad | undefined, row: number): void {
    if (!load) return;
    const counted = this.recount?.(load, row) ?? load;
    this.cpu[row] = counted.requested['cpu'] ?? 0;
    this.memory[row] = counted.requested['memory'] ?? 0;
    this.paddedCpu[row] = counted.paddedCpuMillis;
    this.paddedMemory[row] = counted.paddedMemoryBytes;
    this.pods[row] = counted.pods.length;
    this.lowestPriority[row] = counted.lowestPriority;
    this.#copied[row] = load;
    this.#versions[row] = (this.#versions[row] ?? 0) + 1;
  }
}
