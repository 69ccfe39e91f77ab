import type { Config } from '@bayplan/api/config';
import type { ConfiguredPoolRecord, PriceListRecord } from '@bayplan/cluster';
import { sameContent } from '@bayplan/common';
import type { DatabaseLocation } from '@bayplan/history';
import type { PriceMetrics, Prometheus } from '@bayplan/prometheus';
import type { SchedulerConfig } from '@bayplan/scheduler';
import type { Source } from '@bayplan/sources';
import type { Logger } from 'pino';

/** What the configuration gives a cluster, and a reload may change. */
export interface ConfiguredCluster {
  readonly pools: readonly ConfiguredPoolRecord[];
  readonly prices?: PriceListRecord;
  readonly priceMetrics?: PriceMetrics;
}

interface FollowedCluster {
  readonly name: string;
  readonly source: Source;
  readonly scheduler: SchedulerConfig;
  readonly prometheus?: Prometheus;
}

export interface ServerOptions {
  readonly host: string;
  readonly port: number;
  readonly clusters: readonly FollowedCluster[];
  readonly config: Config;
  readonly configure: (config: Config, cluster: string) => ConfiguredCluster;
  readonly database: DatabaseLocation;
  readonly version: string;
  readonly log: Logger;
}

/** What `serve` was given, with the configuration that is now in force. */
export class Settings {
  readonly host: string;
  readonly port: number;
  readonly database: DatabaseLocation;
  readonly version: string;
  readonly log: Logger;
  readonly #listeners: (() => void)[] = [];
  #config: Config;

  constructor(private readonly options: ServerOptions) {
    this.host = options.host;
    this.port = options.port;
    this.database = options.database;
    this.version = options.version;
    this.log = options.log;
    this.#config = options.config;
  }

  /** A reload replaces it, so read it each time or follow it with `onChange`. */
  get config(): Config {
    return this.#config;
  }

  get clusters(): readonly FollowedCluster[] {
    return this.options.clusters;
  }

  configured(cluster: string): ConfiguredCluster {
    return this.options.configure(this.#config, cluster);
  }

  /** Calls the listener whenever a reload changes that part's content. Call it once, from a constructor. */
  onChange<Part>(partOf: (config: Config) => Part, listener: (part: Part) => void): void {
    let known = partOf(this.#config);
    this.#listeners.push(() => {
      const part = partOf(this.#config);
      if (sameContent(known, part)) return;
      known = part;
      listener(part);
    });
  }

  /** One listener's fault must not leave the others on the old configuration. */
  replace(config: Config): void {
    this.#config = config;
    for (const listener of this.#listeners) {
      try {
        listener();
      } catch (err) {
        this.log.error({ err }, 'A feature failed to follow the configuration');
      }
    }
  }

  /** Like `onChange`, for all that answers about clusters rest on. */
  onAnswersChange(listener: () => void): void {
    this.onChange(
      ({ rules, objectives }) => [rules, objectives, this.clusters.map(({ name }) => this.configured(name))],
      listener,
    );
  }
}
