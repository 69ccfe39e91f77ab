import { randomUUID } from 'node:crypto';
import type { Server, Socket } from 'socket.io';
import type { Cluster } from '@bayplan/api/clusters';
import type { Batch, FeedChange, FeedEvents, Subscription, Sync, Topic } from '@bayplan/api/feed';
import { subjectOf, type NumberedChange } from '@bayplan/cluster';
import { groupBy, type NamespaceSet } from '@bayplan/common';
import { formatTime } from '@bayplan/format';
import { steadyNow } from '../clock';
import type { ClusterObserver } from '../clusters/cluster-observer';
import { reportWithin } from '../fleet/cluster-reports';
import { BatchLog, weightOf } from './batch-log';
import { describeChange } from './describe-change';
import { narrowBatch } from './narrow-batch';

export type FeedServer = Server<Record<never, never>, FeedEvents>;
export type FeedSocket = Socket<Record<never, never>, FeedEvents>;

const BATCH_DELAY_MS = 50;
const STATUS_INTERVAL_MS = 2000;
/** A batch is written to every client without a pause. */
const MAX_CHANGES_PER_BATCH = 500;
/** What is kept for a client that is away, and what may be queued for one that is slow: about 4 MB. */
const MAX_BACKLOG = 20_000;
/** With nobody connected for this long, changes are no longer described. */
const RESUMABLE_MS = 60_000;

interface Client {
  readonly socket: FeedSocket;
  readonly wantsChanges: boolean;
  readonly visible: NamespaceSet;
  /** Those in one room are sent the same. */
  readonly room: string;
  /** The weight of what waits for its connection to take it. */
  backlog: number;
  /** It is sent nothing until it has caught up. */
  isTooSlow: boolean;
}

/** Gathers one cluster's news into numbered batches, and encodes each once for all who take it. */
export class ClusterFeed implements ClusterObserver {
  readonly #epoch = randomUUID();
  readonly #log = new BatchLog(MAX_BACKLOG);
  readonly #clients = new Set<Client>();
  readonly #statusTimer = setInterval(() => this.#announceStatus(), STATUS_INTERVAL_MS).unref();
  #next: { topics: Set<Topic>; changes: FeedChange[]; withStatus: boolean; timer: NodeJS.Timeout } | undefined;
  #lastDeparture = -Infinity;

  constructor(
    private readonly server: FeedServer,
    private readonly status: () => Cluster,
    private readonly onSync: (reason: Sync['reason']) => void,
  ) {}

  get clients(): number {
    return this.#clients.size;
  }

  changed(change: NumberedChange): void {
    const batch = this.announce('objects');
    // It is Bayplan's own note, and no object of the cluster.
    if (['PastNode', 'PriceList'].includes(subjectOf(change).kind)) return;
    if (batch && batch.changes.push(describeChange(change)) >= MAX_CHANGES_PER_BATCH) this.#flush();
  }

  usage(): void {
    this.announce('usage');
  }

  /** The first list is not sent as changes. */
  synced(): void {
    this.#flush();
    this.#log.skip();
    for (const client of this.#clients) if (!client.isTooSlow) this.#sync(client, 'missed');
  }

  stateChanged(): void {
    this.#announceStatus();
  }

  /** Returns the batch that will carry the news, unless nobody is listening. */
  announce(topic?: Topic) {
    if (this.#clients.size === 0 && performance.now() - this.#lastDeparture > RESUMABLE_MS) return this.#log.skip();
    this.#next ??= {
      topics: new Set(),
      changes: [],
      withStatus: false,
      timer: setTimeout(() => this.#flush(), BATCH_DELAY_MS),
    };
    if (topic) this.#next.topics.add(topic);
    return this.#next;
  }

  subscribe(socket: FeedSocket, { changes: wantsChanges = true, after }: Subscription, visible: NamespaceSet): void {
    const room = `${this.#epoch} ${wantsChanges} ${visible.key}`;
    const client: Client = { socket, wantsChanges, visible, room, backlog: 0, isTooSlow: false };
    this.#clients.add(client);
    // The connection's queue has gone to the transport, which takes no more until the network has taken that.
    const drained = () => {
      client.backlog = 0;
      if (client.isTooSlow) this.#sync(client, 'slow');
    };
    socket.conn.on('drain', drained);
    socket.on('disconnect', () => {
      socket.conn.off('drain', drained);
      this.#clients.delete(client);
      this.#lastDeparture = performance.now();
    });

    const missed = after?.epoch === this.#epoch ? this.#log.after(after.seq) : undefined;
    if (!missed) return this.#sync(client, after ? 'missed' : 'subscribed');
    for (const batch of missed) socket.emit('batch', narrowBatch(batch, wantsChanges, visible));
    void socket.join(room);
  }

  stop(): void {
    clearInterval(this.#statusTimer);
    this.#flush();
  }

  #announceStatus(): void {
    const batch = this.announce();
    if (batch) batch.withStatus = true;
  }

  #sync(client: Client, reason: Sync['reason']): void {
    client.isTooSlow = false;
    const position = { epoch: this.#epoch, seq: this.#log.seq };
    const cluster = reportWithin(this.status(), client.visible);
    client.socket.emit('sync', { reason, ...position, time: formatTime(steadyNow()), cluster });
    void client.socket.join(client.room);
    this.onSync(reason);
  }

  #flush(): void {
    if (!this.#next) return;
    const { topics, changes, withStatus, timer } = this.#next;
    this.#next = undefined;
    clearTimeout(timer);
    const cluster = withStatus ? this.status() : undefined;
    const batch = this.#log.append({ time: formatTime(steadyNow()), topics: [...topics], changes, cluster });
    for (const audience of groupBy(this.#clients, ({ room, isTooSlow }) => (isTooSlow ? undefined : room)).values())
      this.#broadcast(batch, audience);
  }

  #broadcast(whole: Batch, audience: readonly Client[]): void {
    if (!audience[0]) return;
    const { room, wantsChanges, visible } = audience[0];
    const batch = narrowBatch(whole, wantsChanges, visible);
    for (const client of audience) {
      client.backlog += weightOf(batch);
      client.isTooSlow = client.backlog > MAX_BACKLOG;
      if (client.isTooSlow) void client.socket.leave(room);
    }
    this.server.to(room).emit('batch', batch);
  }
}
