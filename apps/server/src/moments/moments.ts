import { Injectable, ServiceUnavailableException, type OnModuleDestroy } from '@nestjs/common';
import type { ScrapedPast } from '@bayplan/analysis/reconstruction';
import type { ClusterView, Past, UsageSample } from '@bayplan/cluster';
import { RecordedPast, type HistoryReader } from '@bayplan/history';
import { PlacementSeries } from '@bayplan/prometheus';
import { steadyNow } from '../clock';
import type { ObservedCluster } from '../clusters/observed-cluster';
import type { Read } from '../clusters/read';
import { Histories } from '../history/histories';
import { Rollups } from '../rollups/rollups';

/** Pages and alerts wait for causes, so a slow Prometheus may hold them up only a little. */
const PATIENCE = { patienceMs: 1500, renewedAfterMs: 10_000 };

/** A read, with the cluster as it is at the read's instant. */
export interface Moment extends Read {
  /** The present's changes between ticks: fork it before yielding or awaiting. */
  readonly view: ClusterView;
  readonly usage: UsageSample | undefined;
  /** The history up to this instant. Undefined for a file, and while the database is down. */
  readonly past: Past | undefined;
  /** Undefined where the cluster has no Prometheus. */
  readonly scraped: ScrapedPast | undefined;
}

/** Its replays stop with the read, unless they are given a signal of their own. */
class PastOfRead extends RecordedPast {
  constructor(
    private readonly read: Read,
    reader: HistoryReader,
    view: ClusterView,
  ) {
    super(reader, view, read.at);
  }

  override before(seq: number, signal = this.read.signal): Promise<ClusterView | undefined> {
    return super.before(seq, signal);
  }
}

@Injectable()
export class Moments implements OnModuleDestroy {
  readonly #scraped = new Map<ObservedCluster, PlacementSeries>();

  constructor(
    private readonly histories: Histories,
    private readonly rollups: Rollups,
  ) {}

  onModuleDestroy(): void {
    for (const series of this.#scraped.values()) series.close();
  }

  async open(read: Read): Promise<Moment> {
    const { cluster, at } = read;
    if (at !== undefined) return this.#openPast(read, at);
    // Half a list would pass for a cluster with fewer pods and findings than it has.
    if (!cluster.hasSynced) {
      const why = cluster.staleReason ?? 'it is still being listed';
      throw new ServiceUnavailableException(`The cluster "${cluster.name}" has not been read yet: ${why}`);
    }
    const { view, usage } = cluster;
    const history = this.histories.of(cluster);
    const past = history && !history.unavailableReason ? new PastOfRead(read, history.reader(), view) : undefined;
    return { ...read, view, usage, past, scraped: this.#scrapedOf(cluster) };
  }

  /** At that time, or at the start of the history if that is later. Undefined where no history can be read. */
  async earlier(moment: Moment, time: number): Promise<Moment | undefined> {
    const keptFrom = moment.past && this.histories.of(moment.cluster)?.reach?.keptFrom;
    if (keptFrom === undefined) return undefined;
    const at = Math.max(time, keptFrom);
    return this.#openPast({ ...moment, at }, at);
  }

  async #openPast(read: Read, at: number): Promise<Moment> {
    const reader = this.histories.require(read.cluster).reader();
    const view = await reader.at(at, steadyNow(), read.signal);
    const usage = await this.rollups.usageAt(read, view, at);
    return { ...read, view, usage, past: new PastOfRead(read, reader, view), scraped: this.#scrapedOf(read.cluster) };
  }

  #scrapedOf(cluster: ObservedCluster): ScrapedPast | undefined {
    const { prometheus, log } = cluster;
    if (prometheus && !this.#scraped.has(cluster)) {
      const onFailure = ({ message }: Error) => log.warn(`A cause could not be reconstructed. ${message}`);
      this.#scraped.set(cluster, new PlacementSeries(prometheus, { ...PATIENCE, onFailure }));
    }
    return this.#scraped.get(cluster);
  }
}
