import { Injectable, type OnModuleDestroy } from '@nestjs/common';
import { unknownName } from '@bayplan/format';
import { NotFoundError } from '@bayplan/common';
import { Settings } from '../settings';
import { ObservedCluster } from './observed-cluster';

/** The clusters that this process follows. Features add their observers in their constructors or `onModuleInit`. */
@Injectable()
export class Clusters implements OnModuleDestroy {
  readonly all: readonly ObservedCluster[];
  readonly #stop = new AbortController();

  constructor(settings: Settings) {
    const { clusters, config, log } = settings;
    this.all = clusters.map(
      ({ name, source, scheduler, prometheus }) =>
        new ObservedCluster(
          name,
          source,
          scheduler,
          log.child({ cluster: name }),
          config.usage.interval,
          settings.configured(name).pools,
          prometheus,
        ),
    );
    for (const cluster of this.all) {
      const configured = () => settings.configured(cluster.name);
      cluster.setPrices(configured().prices);
      settings.onChange(
        () => configured().pools,
        (pools) => cluster.setPools(pools),
      );
      // Prices that were read from Prometheus go too, since they may be another source's or in another currency.
      settings.onChange(
        () => [configured().prices, configured().priceMetrics],
        () => cluster.setPrices(configured().prices),
      );
    }
  }

  /** Those that `mayBeSeen` refuses are like clusters that do not exist. */
  named(name: string, mayBeSeen: (name: string) => boolean = () => true): ObservedCluster {
    const seen = this.all.filter((known) => mayBeSeen(known.name));
    const cluster = seen.find((known) => known.name === name);
    if (cluster) return cluster;
    throw new NotFoundError(
      unknownName(
        'cluster',
        name,
        seen.map((known) => known.name),
      ),
    );
  }

  /** Rejects where a source gives up, as one does on a file that cannot be read. */
  async follow(): Promise<void> {
    const { signal } = this.#stop;
    try {
      await Promise.all(this.all.map((cluster) => cluster.run(signal)));
    } catch (error) {
      if (!signal.aborted) throw error;
    }
  }

  /** This hook runs first on shutdown, so features that flush in `beforeApplicationShutdown` miss nothing. */
  onModuleDestroy(): void {
    this.#stop.abort();
  }
}
