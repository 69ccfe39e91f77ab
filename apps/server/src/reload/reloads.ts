import { EventEmitter } from 'node:events';
import { Injectable } from '@nestjs/common';
import { Registry } from 'prom-client';
import type { Config } from '@bayplan/api/config';
import type { ConfigStatus } from '@bayplan/api/reload';
import { formatTime } from '@bayplan/format';
import { admittingNobody, requiresSignIn } from '../access/callers';
import { registerScrapedGauge } from '../operations/scraped-gauge';
import { Settings } from '../settings';
import { keysNeedingRestart, withRestartKeysKept } from './restart-keys';

/** Puts a configuration that was read again in force, and knows how the latest attempt went. */
@Injectable()
export class Reloads extends EventEmitter<{ tried: [] }> {
  #loadedAt = Date.now();
  #refused: { readonly at: number; readonly fault: string } | undefined;
  #needsRestart: string[] = [];

  constructor(
    private readonly settings: Settings,
    registry: Registry,
  ) {
    super();
    const register = (name: string, help: string, value: () => number) =>
      registerScrapedGauge(registry, { name, help, labelNames: [] }, (gauge) => gauge.set(value()));
    register('bayplan_config_last_reload_successful', '0 while the latest configuration file is refused, else 1.', () =>
      Number(!this.#refused),
    );
    register(
      'bayplan_config_last_reload_success_timestamp_seconds',
      'When the configuration in force was read.',
      () => this.#loadedAt / 1000,
    );
    register('bayplan_config_restart_needed', '1 while a changed key waits for a restart, else 0.', () =>
      Number(this.#needsRestart.length > 0),
    );
  }

  get status(): ConfigStatus {
    const refused = this.#refused;
    return {
      loadedAt: formatTime(this.#loadedAt),
      refused: refused ? { at: formatTime(refused.at), faults: refused.fault.split('\n') } : null,
      needsRestart: this.#needsRestart,
    };
  }

  apply(read: Config): void {
    const { config: running, clusters, log } = this.settings;
    const followed = clusters.map(({ name }) => name);
    // Refusing such a file would keep the last token valid, and obeying it would let everybody in.
    const locksOut = requiresSignIn(running.access) && !requiresSignIn(read.access);
    const access = locksOut ? admittingNobody(read.access) : read.access;
    this.#needsRestart = keysNeedingRestart(running, read, followed);
    [this.#loadedAt, this.#refused] = [Date.now(), undefined];
    this.settings.replace({ ...withRestartKeysKept(running, read, followed), access });
    log.info('Reloaded the configuration');
    if (this.#needsRestart.length > 0)
      log.warn(`Restart Bayplan to apply the change to ${this.#needsRestart.join(', ')}. All else is in force.`);
    if (locksOut)
      log.warn('The configuration now admits nobody. Add a token to it, or restart Bayplan to run without sign-in.');
    this.emit('tried');
  }

  /** `fault` has a line for each fault. */
  refuse(fault: string): void {
    if (fault === this.#refused?.fault) return;
    this.#refused = { at: Date.now(), fault };
    this.settings.log.error(`The configuration is refused, and the previous one stays in force. ${fault}`);
    this.emit('tried');
  }
}
