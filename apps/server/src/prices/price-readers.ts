import { Injectable, type OnModuleDestroy } from '@nestjs/common';
import { MINUTE_MS, sameContent } from '@bayplan/common';
import { readPrices } from '@bayplan/prometheus';
import { Clusters } from '../clusters/clusters';
import { Settings } from '../settings';
import { RepeatingTask } from '../tasks/repeating-task';

const REFRESH_MS = 5 * MINUTE_MS;
const RETRY_MS = MINUTE_MS / 2;

/** Keeps prices from Prometheus up to date. No answer waits for it, and the last prices outlast any fault. */
@Injectable()
export class PriceReaders implements OnModuleDestroy {
  readonly #stop = new AbortController();
  readonly #tasks: RepeatingTask[] = [];

  constructor(clusters: Clusters, settings: Settings) {
    for (const { name, prometheus } of settings.clusters) {
      if (!prometheus) continue;
      const metricsNow = () => settings.configured(name).priceMetrics;
      const cluster = clusters.named(name);
      const refresh = async () => {
        const metrics = metricsNow();
        const prices = metrics && (await readPrices(prometheus, cluster.view, metrics, this.#stop.signal));
        if (prices && sameContent(metrics, metricsNow())) cluster.setPrices(prices);
      };
      const task: RepeatingTask = new RepeatingTask('read prices', cluster.log, refresh, () =>
        task.fault ? RETRY_MS : REFRESH_MS,
      );
      this.#tasks.push(task);
      cluster.observe({ synced: () => task.runSoon() });
      settings.onChange(metricsNow, () => cluster.hasSynced && task.runSoon());
    }
  }

  async onModuleDestroy(): Promise<void> {
    const stopped = this.#tasks.map((task) => task.stop());
    this.#stop.abort();
    await Promise.all(stopped);
  }
}
