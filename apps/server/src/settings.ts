import type { Config } from '@bayplan/api/config';
import type { ConfiguredPoolRecord, PriceListRecord } from '@bayplan/cluster';
import type { DatabaseLocation } from '@bayplan/history';
import type { PriceMetrics, Prometheus } from '@bayplan/prometheus';
import type { SchedulerConfig } from '@bayplan/scheduler';
import type { Source } from '@bayplan/sources';
import type { Logger } from 'pino';

export interface ClusterSettings {
  readonly name: string;
  readonly source: Source;
  readonly scheduler: SchedulerConfig;
  readonly pools: readonly ConfiguredPoolRecord[];
  readonly prometheus?: Prometheus;
  readonly prices?: PriceListRecord;
  readonly priceMetrics?: PriceMetrics;
}

/** What `serve` was given. A class only so that it can be injected. */
export abstract class Settings {
  abstract readonly host: string;
  abstract readonly port: number;
  abstract readonly clusters: readonly ClusterSettings[];
  abstract readonly config: Config;
  abstract readonly database: DatabaseLocation;
  abstract readonly version: string;
  abstract readonly log: Logger;
}
