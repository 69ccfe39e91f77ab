import { messages, PGlite, type ExecProtocolOptions } from '@electric-sql/pglite';

/** After a panic, as on a full disk, PGlite's next query never returns. This one refuses it, with the panic's cause. */
export class GuardedPGlite extends PGlite {
  #crash: { readonly cause: unknown } | undefined;

  get hasCrashed(): boolean {
    return this.#crash !== undefined;
  }

  override execProtocol(message: Uint8Array, options?: ExecProtocolOptions) {
    return this.#guard(() => super.execProtocol(message, options));
  }

  override execProtocolStream(message: Uint8Array, options?: ExecProtocolOptions) {
    return this.#guard(() => super.execProtocolStream(message, options));
  }

  async #guard<T>(exchange: () => Promise<T>): Promise<T> {
    if (this.#crash) throw this.#crash.cause;
    try {
      return await exchange();
    } catch (cause) {
      if (!(cause instanceof messages.DatabaseError && cause.severity === 'ERROR')) this.#crash = { cause };
      throw cause;
    }
  }
}
