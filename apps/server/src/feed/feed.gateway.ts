import type { OnModuleDestroy } from '@nestjs/common';
import { WebSocketGateway, type OnGatewayInit } from '@nestjs/websockets';
import { Counter, Registry } from 'prom-client';
import { subscriptionSchema, type Topic } from '@bayplan/api/feed';
import { messageOf, UserError } from '@bayplan/common';
import { reachOf } from '../access/reach';
import { RequestGuard } from '../access/request-guard';
import { SocketAuth } from '../access/socket-auth';
import type { ClusterObserver } from '../clusters/cluster-observer';
import { ClusterReports } from '../fleet/cluster-reports';
import { Clusters } from '../clusters/clusters';
import type { ObservedCluster } from '../clusters/observed-cluster';
import { FindingsService } from '../findings/findings.service';
import { registerScrapedGauge } from '../operations/scraped-gauge';
import { Reloads } from '../reload/reloads';
import { Settings } from '../settings';
import { ClusterFeed, type FeedServer, type FeedSocket } from './cluster-feed';

/** Usage turns unknown by growing old, which no sample announces. */
function onUsageExpiry(cluster: ObservedCluster, expired: () => void): ClusterObserver {
  let wasKnown = false;
  return {
    contact() {
      const isKnown = cluster.usage !== undefined;
      if (wasKnown && !isKnown) expired();
      wasKnown = isKnown;
    },
  };
}

@WebSocketGateway({
  path: '/api/v1/feed',
  serveClient: false,
  // Each side notices a silent break within the sum of these.
  pingInterval: 2000,
  pingTimeout: 8000,
  connectTimeout: 10_000,
  // A client sends nothing but its subscription.
  maxHttpBufferSize: 16_384,
})
export class FeedGateway implements OnGatewayInit<FeedServer>, OnModuleDestroy {
  readonly #feeds = new Map<ObservedCluster, ClusterFeed>();

  constructor(
    private readonly clusters: Clusters,
    private readonly reports: ClusterReports,
    private readonly findings: FindingsService,
    private readonly auth: SocketAuth,
    private readonly guard: RequestGuard,
    private readonly registry: Registry,
    private readonly reloads: Reloads,
    private readonly settings: Settings,
  ) {}

  afterInit(server: FeedServer): void {
    const syncs = this.#registerMetrics();
    for (const cluster of this.clusters.all) {
      const feed = new ClusterFeed(
        server,
        () => this.reports.of(cluster),
        (reason) => syncs.inc({ cluster: cluster.name, reason }),
      );
      cluster.observe(feed);
      cluster.observe(onUsageExpiry(cluster, () => feed.usage()));
      this.findings.subscribe(cluster, () => void feed.announce('findings'));
      this.#feeds.set(cluster, feed);
    }
    this.reloads.on('tried', () => this.#announce('config'));
    this.settings.onAnswersChange(() => this.#announce('objects', 'findings', 'usage'));
    this.auth.protect(server.engine);
    server.use((socket, next) => {
      try {
        this.#subscriptionOf(socket);
      } catch (error) {
        return next(new Error(messageOf(error)));
      }
      next();
    });
    server.on('connection', (socket) => {
      const { cluster, visible, subscription } = this.#subscriptionOf(socket);
      this.#feeds.get(cluster)?.subscribe(socket, subscription, visible);
    });
  }

  onModuleDestroy(): void {
    for (const feed of this.#feeds.values()) feed.stop();
  }

  #announce(...topics: Topic[]): void {
    for (const feed of this.#feeds.values()) for (const topic of topics) feed.announce(topic);
  }

  #subscriptionOf({ handshake, request }: FeedSocket) {
    const { data, error } = subscriptionSchema.safeParse(handshake.auth);
    if (data) return { ...reachOf(this.guard.callerOf(request), this.clusters, data.cluster), subscription: data };
    throw new UserError(
      error.issues.map(({ path, message }) => `${['auth', ...path].join('.')}: ${message}`).join('; '),
    );
  }

  #registerMetrics() {
    registerScrapedGauge(
      this.registry,
      { name: 'bayplan_feed_clients', help: 'Clients of the socket feed.', labelNames: ['cluster'] },
      (gauge) => {
        for (const [{ name }, { clients }] of this.#feeds) gauge.set({ cluster: name }, clients);
      },
    );
    return new Counter({
      name: 'bayplan_feed_syncs_total',
      help: 'Times that a client of the feed was told to read afresh.',
      labelNames: ['cluster', 'reason'],
      registers: [this.registry],
    });
  }
}
