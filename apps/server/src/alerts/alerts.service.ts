import type { Server } from 'node:http';
import { Injectable, type BeforeApplicationShutdown } from '@nestjs/common';
import { HttpAdapterHost } from '@nestjs/core';
import { Registry } from 'prom-client';
import { Channel } from '@bayplan/alerts';
import type { Config } from '@bayplan/api/config';
import { messageOf, sameContent } from '@bayplan/common';
import { atMost } from '../tasks/at-most';
import type { ObservedCluster } from '../clusters/observed-cluster';
import { FindingsService } from '../findings/findings.service';
import { Histories } from '../history/histories';
import { Settings } from '../settings';
import { registerAlertMetrics } from './alerts.metrics';
import { ClusterAlerts } from './cluster-alerts';

const STOP_WAIT_MS = 5000;

const partsOf = ({ alerts, rules, objectives }: Config) => [alerts, rules, objectives];

/** Alerts on every cluster that has a history. Files have none, and the demo is given no receivers. */
@Injectable()
export class AlertsService implements BeforeApplicationShutdown {
  readonly #all: readonly ClusterAlerts[];
  #channels: readonly Channel[];

  constructor(
    private readonly settings: Settings,
    private readonly http: HttpAdapterHost,
    histories: Histories,
    findings: FindingsService,
    registry: Registry,
  ) {
    const { config } = settings;
    this.#channels = config.alerts.receivers.map((receiver) => new Channel(receiver));
    const countAttempt = registerAlertMetrics(
      registry,
      () => settings.config.alerts.receivers,
      () => this.#all,
    );
    this.#all = histories.all.map((history) => {
      const { cluster, database } = history;
      return new ClusterAlerts(history, {
        cluster,
        database,
        findings,
        config,
        publicUrl: () => config.publicUrl ?? this.#ownUrl(),
        channels: this.#channelsOf(cluster),
        onAttempt: countAttempt,
      });
    });
    this.#noteShortcomings();
    settings.onChange(
      partsOf,
      () =>
        void this.#reconfigure(findings).catch((err: unknown) =>
          settings.log.error({ err }, 'Alerts failed to follow the configuration'),
        ),
    );
  }

  /** Waits for the findings, or a new receiver could be told of one that the same file has turned off. */
  async #reconfigure(findings: FindingsService): Promise<void> {
    const { config } = this.settings;
    await findings.rejudged();
    // A later reload has taken over.
    if (!sameContent(partsOf(config), partsOf(this.settings.config))) return;
    const hadReceivers = this.#channels.length > 0;
    this.#channels = config.alerts.receivers.map((receiver) => {
      const kept = this.#channels.find(
        ({ receiver: { name, type } }) => name === receiver.name && type === receiver.type,
      );
      return kept ? Object.assign(kept, { receiver }) : new Channel(receiver);
    });
    for (const alerts of this.#all) alerts.reconfigure({ config, channels: this.#channelsOf(alerts.options.cluster) });
    if (!hadReceivers) this.#noteShortcomings();
  }

  #channelsOf(cluster: ObservedCluster): readonly Channel[] {
    return cluster.source.origin === 'cluster' ? this.#channels : [];
  }

  #noteShortcomings(): void {
    const { config, log } = this.settings;
    if (this.#channels.length === 0) return;
    if (!this.#all.some(({ options }) => options.channels.length > 0))
      log.info('Files and the demo notify no receiver');
    else if (!config.publicUrl) log.warn('Set publicUrl, or the links in alerts will work on this machine only');
  }

  of(cluster: ObservedCluster): ClusterAlerts | undefined {
    return this.#all.find(({ options }) => options.cluster === cluster);
  }

  async beforeApplicationShutdown(): Promise<void> {
    const stop = (alerts: ClusterAlerts) =>
      alerts.stop().catch((error: unknown) => {
        alerts.options.cluster.log.warn(`The last changes to alerts were not saved: ${messageOf(error)}`);
      });
    await atMost(STOP_WAIT_MS, Promise.all(this.#all.map(stop)));
  }

  #ownUrl(): string {
    const { host, port } = this.settings;
    const address = (this.http.httpAdapter.getHttpServer() as Server).address();
    const name = host === '0.0.0.0' || host === '::' ? 'localhost' : host.includes(':') ? `[${host}]` : host;
    return `http://${name}:${address && typeof address === 'object' ? address.port : port}`;
  }
}
