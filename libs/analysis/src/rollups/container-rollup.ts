import type { Resources } from '@bayplan/cluster';
import type { ByteReader, ByteWriter } from './bytes';
import { Lead } from './lead';
import { isStarting, type Reading, type ReplicaDetail, type ReplicaUsage } from './reading';
import { Sketch } from './sketch';
import { Throttling } from './throttling';

/** One container, in all the replicas of a workload. */
export class ContainerRollup {
  cpuMillis = new Sketch();
  memoryBytes = new Sketch();
  coveredMs = 0;
  /** The memory limit at each kill, by the kill's ID. */
  readonly oomKills = new Map<number, number>();
  /** The part of the covered time in which a kill would not have been seen. */
  killsUnreadMs = 0;
  readonly throttling = new Throttling();
  readonly lead = new Lead();
  /** The most that a replica used while it started. Undefined where no start was seen. */
  startup: Resources | undefined = undefined;

  add(replicas: readonly ReplicaUsage[], { weight, coversMs, killsUnread }: Reading): void {
    for (const replica of replicas) {
      this.cpuMillis.add(replica.cpuMillis, weight);
      this.memoryBytes.add(replica.memoryBytes, weight);
      if (isStarting(replica)) this.#addStartup(replica);
    }
    this.lead.add(replicas, weight);
    this.coveredMs += coversMs;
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
    this.coveredMs += Math.min(later.coveredMs, elapsedMs);
    this.killsUnreadMs += Math.min(later.killsUnreadMs, elapsedMs);
  }

  write(out: ByteWriter): void {
    out.number(this.coveredMs);
    this.cpuMillis.write(out);
    this.memoryBytes.write(out);
    out.each(this.oomKills, ([id, limitBytes]) => {
      out.number(id);
      out.number(limitBytes);
    });
    out.number(this.killsUnreadMs);
    this.throttling.write(out);
    this.lead.write(out);
    out.each(this.startup ? [this.startup] : [], ({ cpuMillis, memoryBytes }) => {
      out.number(cpuMillis);
      out.number(memoryBytes);
    });
  }

  read(input: ByteReader): void {
    this.coveredMs = input.number();
    this.cpuMillis = Sketch.read(input);
    this.memoryBytes = Sketch.read(input);
    input.each(() => this.oomKills.set(input.number(), input.number()));
    // Format 1 was written only while pods were watched, so none of its kills went unread.
    if (input.format === 1) return;
    this.killsUnreadMs = input.number();
    this.throttling.read(input);
    this.lead.read(input);
    input.each(() => this.#addStartup({ cpuMillis: input.number(), memoryBytes: input.number() }));
  }

  #addStartup({ cpuMillis, memoryBytes }: Resources): void {
    this.startup = {
      cpuMillis: Math.max(Math.round(cpuMillis), this.startup?.cpuMillis ?? 0),
      memoryBytes: Math.max(Math.round(memoryBytes), this.startup?.memoryBytes ?? 0),
    };
  }
}
