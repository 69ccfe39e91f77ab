import { PrismaClient } from '../generated/prisma/client';
import { createStores } from '../stores';
import { cannotOpen, driverAt } from '../database/connect';
import type { Driver } from '../database/driver';
import { isDown, toFailure, type Failure } from '../database/errors';
import { describeLocation, type DatabaseLocation } from '../database/location';
import { migrate } from '../database/migrate';
import { ExportGiver } from '../transfer/export-socket';
import { dropSharedSnapshot } from '../transfer/shared-snapshot';

export type Request =
  | { readonly type: 'open'; readonly location: DatabaseLocation }
  | { readonly type: 'call'; readonly store: string; readonly method: string; readonly args: unknown[] }
  | { readonly type: 'close' };

/** After a fatal failure, no call to that host can succeed. `isDown` is for a server that may yet be opened. */
export type Reply =
  { readonly value: unknown } | { readonly failure: Failure; readonly isFatal?: boolean; readonly isDown?: boolean };

type Methods = Record<string, (...args: unknown[]) => unknown>;

/** Owns the connection and the stores, in the thread where they run. */
export class Host {
  #driver: Driver | undefined;
  #exports: ExportGiver | undefined;
  #stores = new Map<string, object>();

  async answer(request: Request): Promise<Reply> {
    try {
      return { value: await this.#carryOut(request) };
    } catch (error) {
      if (request.type !== 'open') return { failure: toFailure(error), isFatal: this.#driver?.hasCrashed };
      if (isDown(error)) return { failure: toFailure(error), isDown: true };
      return { failure: toFailure(cannotOpen(request.location, error)) };
    }
  }

  #carryOut(request: Request): unknown {
    if (request.type === 'open') return this.#open(request.location);
    if (request.type === 'close') return this.#close();
    if (this.#driver?.outage) throw this.#driver.outage;
    const store = this.#stores.get(request.store) as Methods | undefined;
    const method = store?.[request.method];
    if (!method) throw new Error(`There is no store method ${request.store}.${request.method}.`);
    return method.apply(store, request.args);
  }

  async #open(location: DatabaseLocation): Promise<void> {
    const description = describeLocation(location);
    this.#driver ??= await driverAt(location);
    if (this.#driver.receive) await this.#driver.withSession(dropSharedSnapshot);
    await this.#driver.withSession((session) => migrate(session, description));
    const prisma = new PrismaClient({
      adapter: this.#driver.adapter,
      errorFormat: 'minimal',
      // The embedded database runs one transaction at a time, so a wait for it is no fault.
      transactionOptions: { maxWait: 60_000, timeout: 120_000 },
    });
    this.#stores = new Map(Object.entries(createStores(prisma)));
    const exports = (this.#exports = new ExportGiver(this.#driver));
    this.#driver.receive?.((visitor) => exports.receive(visitor));
  }

  async #close(): Promise<void> {
    this.#driver?.receive?.((visitor) => visitor.destroy());
    await this.#exports?.close();
    await this.#driver?.close();
  }
}
