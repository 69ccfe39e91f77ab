import { hashText, type PodRecord } from '@bayplan/cluster';
import { entryOf, groupBy } from '@bayplan/common';
import { ByteReader, ByteWriter } from './bytes';
import { ContainerRollup } from './container-rollup';
import { ORIGIN } from './origins';
import type { Reading, ReplicaDetail, ReplicaUsage } from './reading';
import { Extent, type Rollup } from './rollup';

const FORMAT = 2;

export interface OomKill {
  /** The same whoever sees the kill, and however often. */
  readonly id: number;
  readonly container: string;
  readonly at: number | undefined;
  /** 0 where it had none. */
  readonly limitBytes: number;
  /** Its exact time or its pod's UID is not known, so its ID is not the one that others give it. */
  readonly isVague?: boolean;
}

export const oomKillId = (podUid: string, at: number | undefined): number => hashText(`${podUid}@${at}`);

export const oomKillsOf = ({ uid, spec, oomKills = [], createdAt }: PodRecord): OomKill[] =>
  oomKills.map(({ container, at }) => ({
    id: oomKillId(uid, at),
    container,
    at: at ?? createdAt,
    limitBytes:
      [...spec.containers, ...(spec.initContainers ?? [])].find(({ name }) => name === container)?.limits['memory'] ??
      0,
  }));

export class WorkloadRollup implements Rollup<WorkloadRollup> {
  readonly containers = new Map<string, ContainerRollup>();
  /** `ORIGIN` bits. */
  origins = 0;
  readonly #extent = new Extent();
  /** Apart from the readings', since throttling may come later, from another source. */
  readonly #throttlingExtent = new Extent();

  /** Takes one reading of the containers of all its pods, which it compares. Readings come in order of time. */
  add(replicas: readonly ReplicaUsage[], reading: Reading): void {
    for (const [name, own] of groupBy(replicas, ({ name }) => name)) this.#container(name).add(own, reading);
    this.#extent.include(reading.time);
    this.origins |= ORIGIN[reading.origin ?? 'metricsApi'];
    this.addDetail(replicas, reading);
  }

  /** Takes only throttling and peaks, for a time whose usage another source gives. It covers no time by itself. */
  addDetail(replicas: readonly ReplicaDetail[], { time, coversMs }: Pick<Reading, 'time' | 'coversMs'>): void {
    for (const [name, own] of groupBy(replicas, ({ name }) => name)) this.#container(name).addDetail(own, coversMs);
    if (replicas.some(({ cfs }) => cfs)) this.#throttlingExtent.include(time);
  }

  addOomKill({ id, container, limitBytes, isVague }: OomKill): void {
    this.#container(container).addOomKill(id, limitBytes);
    if (isVague) this.#container(container).vagueKills.add(id);
  }

  /** Takes in what Prometheus has of the same hour. Doing so again changes nothing. */
  fillFrom(scraped: WorkloadRollup): void {
    let keepsReadings = false;
    for (const name of new Set([...this.containers.keys(), ...scraped.containers.keys()])) {
      const [stored, other = new ContainerRollup()] = [this.#container(name), scraped.containers.get(name)];
      if (stored.isAsFullAs(other)) keepsReadings = true;
      if (other.coveredMs > 0) this.origins |= stored.isAsFullAs(other) ? ORIGIN.prometheusDetail : scraped.origins;
      this.containers.set(name, ContainerRollup.combined(stored, other));
    }
    if (!keepsReadings) this.origins = scraped.origins;
    this.#extent.cover(scraped.#extent);
    this.#throttlingExtent.cover(scraped.#throttlingExtent);
  }

  absorb(later: WorkloadRollup): void {
    // The first reading after a quick restart claims time that the last one before it has covered.
    const elapsedMs = later.#extent.lastAt - this.#extent.lastAt;
    const hasNewReadings = this.#extent.extend(later.#extent);
    if (hasNewReadings) this.origins |= later.origins;
    const hasNewThrottling = this.#throttlingExtent.extend(later.#throttlingExtent);
    for (const [name, from] of later.containers) {
      const into = this.#container(name);
      into.mergePeaksAndKills(from);
      if (hasNewReadings) into.mergeReadings(from, elapsedMs);
      if (hasNewThrottling) into.throttling.merge(from.throttling);
    }
  }

  encode(): Uint8Array {
    const out = new ByteWriter(FORMAT);
    this.#extent.write(out);
    this.#throttlingExtent.write(out);
    out.number(this.origins);
    out.each(this.containers, ([name, container]) => {
      out.text(name);
      container.write(out);
    });
    return out.done();
  }

  static decode(bytes: Uint8Array): WorkloadRollup {
    const input = new ByteReader(bytes, FORMAT);
    const rollup = new WorkloadRollup();
    rollup.#extent.read(input);
    if (input.format > 1) rollup.#throttlingExtent.read(input);
    rollup.origins = input.format > 1 ? input.number() : ORIGIN.metricsApi;
    input.each(() => rollup.#container(input.text()).read(input, rollup.#extent.lastAt));
    return rollup;
  }

  #container(name: string): ContainerRollup {
    return entryOf(this.containers, name, () => new ContainerRollup());
  }
}
