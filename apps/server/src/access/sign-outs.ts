import { EventEmitter } from 'node:events';
import { Injectable, type BeforeApplicationShutdown } from '@nestjs/common';
import type { Database } from '@bayplan/history';
import { atMost } from '../tasks/at-most';
import { Histories } from '../history/histories';
import { RepeatingTask } from '../tasks/repeating-task';
import { Settings } from '../settings';
import { SIGN_IN_MS, type Session } from './tokens';

const SYNC_INTERVAL_MS = 2000;
/** A database that is down must hold up neither a sign-out nor the start. */
const SYNC_WAIT_MS = 2000;
/** Beyond this, one entry signs out all the cookies of the token or the person, so that a script cannot fill the table. */
export const MAX_SIGN_OUTS_PER_OWNER = 1000;

/** The cookies that were signed out. The database carries them to other processes, and over a restart. */
@Injectable()
export class SignOuts extends EventEmitter<{ added: [] }> implements BeforeApplicationShutdown {
  /** By the ID of a session or of its owner: when the newest of the cookies that it ends is sure to have expired. */
  readonly #ended = new Map<string, number>();
  readonly #unsaved = new Map<string, number>();
  readonly #database: Database | undefined;
  readonly #task: RepeatingTask;
  /** Until the stored ones are read, any cookie from before this time may have been signed out. */
  #knownFrom = Date.now();

  constructor(
    histories: Histories,
    private readonly settings: Settings,
  ) {
    super();
    const isLasting = histories.all.some(({ cluster }) => cluster.source.origin === 'cluster');
    this.#database = isLasting ? histories.database : undefined;
    this.#task = new RepeatingTask(
      'share sign-outs',
      settings.log,
      () => this.#sync(),
      () => SYNC_INTERVAL_MS,
    );
  }

  /** Call it once the database has been tried. */
  async start(): Promise<void> {
    if (!this.#database) return;
    await this.#syncBriefly();
    this.#task.runSoon();
  }

  hasEnded({ id, ownerId, signedInAt }: Session): boolean {
    if (signedInAt < this.#knownFrom) return true;
    return [id, ownerId].some((key) => signedInAt + SIGN_IN_MS <= (this.#ended.get(key) ?? 0));
  }

  async add(session: Session): Promise<void> {
    this.#forgetExpired();
    const earlier = [...this.#ended.keys()].filter((id) => id.startsWith(session.ownerId)).length;
    const [id, upTo] =
      earlier < MAX_SIGN_OUTS_PER_OWNER ? [session.id, session.signedInAt] : [session.ownerId, Date.now()];
    const expiresAt = Math.max(upTo + SIGN_IN_MS, this.#ended.get(id) ?? 0);
    this.#ended.set(id, expiresAt);
    this.emit('added');
    if (!this.#database) return;
    this.#unsaved.set(id, expiresAt);
    await this.#syncBriefly();
  }

  async beforeApplicationShutdown(): Promise<void> {
    void this.#task.stop();
    if (this.#unsaved.size > 0) await this.#syncBriefly();
  }

  /** The repeating task reports a failure, and tries again. */
  async #syncBriefly(): Promise<void> {
    await atMost(SYNC_WAIT_MS, this.#sync()).catch(() => {});
  }

  async #sync(): Promise<void> {
    const { tokens, oidc } = this.settings.config.access;
    const hasCookies = tokens.length > 0 || oidc !== undefined;
    if (!this.#database || (!hasCookies && this.#unsaved.size === 0)) return;
    const unsaved = [...this.#unsaved].map(([id, expiresAt]) => ({ id, expiresAt }));
    if (unsaved.length > 0) await this.#database.signOuts.add(unsaved, Date.now());
    for (const { id, expiresAt } of unsaved) if (this.#unsaved.get(id) === expiresAt) this.#unsaved.delete(id);
    // No other process can add to an embedded database.
    if (this.#database.embedded && this.#knownFrom === -Infinity) return;
    const stored = await this.#database.signOuts.list();
    const added = stored.filter(({ id, expiresAt }) => expiresAt > (this.#ended.get(id) ?? Date.now()));
    for (const { id, expiresAt } of added) this.#ended.set(id, expiresAt);
    this.#knownFrom = -Infinity;
    if (added.length > 0) this.emit('added');
  }

  #forgetExpired(): void {
    for (const [id, expiresAt] of this.#ended) if (expiresAt < Date.now()) this.#ended.delete(id);
  }
}
