import type { Resources } from '@bayplan/cluster';
import { DAY_MS } from '@bayplan/common';
import type { ByteReader, ByteWriter } from './bytes';
import { Lead } from './lead';
import { isStarting, type Reading, type ReplicaDetail, type ReplicaUsage } from './reading';
import { Sketch } from './sketch';
import { Throttling } from './throttling';

/** A restart of Bayplan leaves a small gap, for which its finer readings are not given up. */
const NEARLY_ALL = 0.9;

const weekdayBitOf = (time: number) => 1 << (Math.floor(time / DAY_MS) % 7);

/** One container, in all the replicas of a workload. */
export class ContainerRollup {
  cpuMillis = new Sketch();
  memoryBytes = new Sketch();
  coveredMs = 0;
  /** The memory limit at each kill, by the kill's ID. */
  readonly oomKills = new Map<number, number>();
  /** The IDs of those that are vague. They are not stored. */
  readonly vagueKills = new Set<number>();
  /** The part of the covered time in which a kill would not have been seen. */
  killsUnreadMs = 0;
  readonly throttling = new Throttling();
  readonly lead = new Lead();
  /** The most that a replica used while it started. Undefined where no start was seen. */
  startup: Resources | undefined = undefined;
  /** A bit for each day of the week, in UTC, that has a reading. */
  #weekdays = 0;

  get hasEveryWeekday(): boolean {
    return this.#weekdays === 0b111_1111;
  }

  add(replicas: readonly ReplicaUsage[], { time, weight, peakWeight = 0, coversMs, killsUnread }: Reading): void {
    for (const replica of replicas) {
      this.#addCpu(replica, weight, peakWeight);
      this.memoryBytes.add(replica.memoryBytes, weight);
      if (isStarting(replica)) this.#addStartup(replica);
    }
    this.lead.add(replicas, weight);
    this.coveredMs += coversMs;
    this.#weekdays |= weekdayBitOf(time);
    if (killsUnread) this.killsUnreadMs += coversMs;
  }

  addDetail(replicas: readonly ReplicaDetail[], coversMs: number): void {
    for (const replica of replicas) {
      const { peakCpuMillis: cpuMillis = 0, peakMemoryBytes: memoryBytes = 0 } = replica;
      this.cpuMillis.reach(cpuMillis);
      this.memoryBytes.reach(memoryBytes);
      if (isStarting(replica) && cpuMillis + memoryBytes > 0) this.#addStartup({ cpuMillis, memoryBytes });
    }
    this.throttling.add(replicas, coversMs);
  }

  addOomKill(id: number, limitBytes: number): void {
    // A resize after the kill changes the pod's limit, so the first sighting is the truest.
    if (!this.oomKills.has(id)) this.oomKills.set(id, limitBytes);
  }

  /** These do no harm when they are taken twice. */
  mergePeaksAndKills(other: ContainerRollup): void {
    for (const [id, limitBytes] of other.oomKills) this.addOomKill(id, limitBytes);
    this.cpuMillis.mergePeak(other.cpuMillis);
    this.memoryBytes.mergePeak(other.memoryBytes);
    if (other.startup) this.#addStartup(other.startup);
  }

  mergeReadings(later: ContainerRollup, elapsedMs: number): void {
    this.cpuMillis.merge(later.cpuMillis);
    this.memoryBytes.merge(later.memoryBytes);
    this.lead.merge(later.lead);
    this.#weekdays |= later.#weekdays;
    this.coveredMs += Math.min(later.coveredMs, elapsedMs);
    this.killsUnreadMs += Math.min(later.killsUnreadMs, elapsedMs);
  }

  /** Whether it has readings for about as long as that has, of the same hour. */
  isAsFullAs(other: ContainerRollup): boolean {
    return this.coveredMs > other.coveredMs * NEARLY_ALL;
  }

  /** Of two accounts of one hour. Readings and throttling each come from one alone, so no time is counted twice. */
  static combined(stored: ContainerRollup, scraped: ContainerRollup): ContainerRollup {
    const both = new ContainerRollup();
    const isWatched = stored.isAsFullAs(scraped);
    both.mergeReadings(isWatched ? stored : scraped, Infinity);
    both.throttling.merge((stored.throttling.readMs > scraped.throttling.readMs ? stored : scraped).throttling);
    both.mergePeaksAndKills(stored);
    both.mergePeaksAndKills(scraped);
    // Each kill that Bayplan saw, and that Prometheus does not name, is taken to be one of its vague ones.
    const seen = [...stored.oomKills.keys()].filter((id) => !scraped.oomKills.has(id)).length;
    for (const id of [...scraped.vagueKills].slice(0, isWatched ? Infinity : seen))
      if (!stored.oomKills.has(id)) both.oomKills.delete(id);
    return both;
  }

  write(out: ByteWriter): void {
    out.number(this.coveredMs);
    this.cpuMillis.write(out);
    this.memoryBytes.write(out);
    out.each(this.oomKills, ([id, limitBytes]) => {
      out.number(id);
      out.number(limitBytes);
    });
    out.number(this.#weekdays);
    out.number(this.killsUnreadMs);
    this.throttling.write(out);
    this.lead.write(out);
    out.each(this.startup ? [this.startup] : [], ({ cpuMillis, memoryBytes }) => {
      out.number(cpuMillis);
      out.number(memoryBytes);
    });
  }

  read(input: ByteReader, lastAt: number): void {
    this.coveredMs = input.number();
    this.cpuMillis = Sketch.read(input);
    this.memoryBytes = Sketch.read(input);
    input.each(() => this.oomKills.set(input.number(), input.number()));
    // No stored row spans more than a day.
    this.#weekdays = input.format > 1 ? input.number() : this.coveredMs && weekdayBitOf(lastAt);
    // Format 1 was written only while pods were watched, so none of its kills went unread.
    if (input.format === 1) return;
    this.killsUnreadMs = input.number();
    this.throttling.read(input);
    this.lead.read(input);
    input.each(() => this.#addStartup({ cpuMillis: input.number(), memoryBytes: input.number() }));
  }

  /** A mean alone would hide short bursts from the p95. So the peak gets its share, and the rest keeps the mean true. */
  #addCpu({ cpuMillis, peakCpuMillis = 0 }: ReplicaUsage, weight: number, peakWeight: number): void {
    if (peakWeight === 0 || peakCpuMillis <= cpuMillis) return this.cpuMillis.add(cpuMillis, weight);
    const restWeight = weight - peakWeight;
    this.cpuMillis.add(peakCpuMillis, peakWeight);
    this.cpuMillis.add(Math.max(0, (cpuMillis * weight - peakCpuMillis * peakWeight) / restWeight), restWeight);
  }

  #addStartup({ cpuMillis, memoryBytes }: Resources): void {
    this.startup = {
      cpuMillis: Math.max(Math.round(cpuMillis), this.startup?.cpuMillis ?? 0),
      memoryBytes: Math.max(Math.round(memoryBytes), this.startup?.memoryBytes ?? 0),
    };
  }
}
