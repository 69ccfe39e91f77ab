import { hashText } from '@bayplan/cluster';
import type { ByteReader, ByteWriter } from './bytes';
import { isStarting, type ReplicaUsage } from './reading';
import { Sketch } from './sketch';

/** A replica leads while it uses this much more CPU than any other. */
const LEAD = { times: 2, millis: 25 };

/**
 * The times when one replica was far busier than all the others, whichever it was. A leader keeps the lead for long,
 * while bursts that fall on any replica hand it over all the time.
 */
export class Lead {
  /** Of the replica in the lead. */
  cpuMillis = new Sketch();
  /** Of all the readings that had replicas to compare. */
  comparedWeight = 0;
  handovers = 0;
  /** Hashes of the first and last pods to lead, so that a handover between two rollups counts. 0 where none has. */
  #first = 0;
  #last = 0;

  add(replicas: readonly ReplicaUsage[], weight: number): void {
    const [busiest, next] = replicas.filter((one) => !isStarting(one)).sort((a, b) => b.cpuMillis - a.cpuMillis);
    if (!busiest || !next) return;
    this.comparedWeight += weight;
    if (busiest.cpuMillis < Math.max(next.cpuMillis * LEAD.times, next.cpuMillis + LEAD.millis)) return;
    this.cpuMillis.add(busiest.cpuMillis, weight);
    this.#passTo(1 + (hashText(busiest.pod) % 2 ** 20));
  }

  merge(later: Lead): void {
    this.comparedWeight += later.comparedWeight;
    if (later.#first === 0) return;
    this.cpuMillis.merge(later.cpuMillis);
    this.#passTo(later.#first);
    this.handovers += later.handovers;
    this.#last = later.#last;
  }

  write(out: ByteWriter): void {
    for (const value of [this.comparedWeight, this.handovers, this.#first, this.#last]) out.number(value);
    this.cpuMillis.write(out);
  }

  read(input: ByteReader): void {
    this.comparedWeight = input.number();
    this.handovers = input.number();
    this.#first = input.number();
    this.#last = input.number();
    this.cpuMillis = Sketch.read(input);
  }

  #passTo(pod: number): void {
    if (this.#last !== 0 && this.#last !== pod) this.handovers++;
    this.#first ||= pod;
    this.#last = pod;
  }
}
