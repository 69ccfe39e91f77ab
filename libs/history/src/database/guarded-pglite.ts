import { messages, PGlite, type ExecProtocolOptions } from '@electric-sql/pglite';

const isFatal = (error: unknown) => !(error instanceof messages.DatabaseError && error.severity === 'ERROR');

/** After a panic, as on a full disk, PGlite's next query never returns. This one refuses it, with the panic's cause. */
export class GuardedPGlite extends PGlite {
  #crash: { readonly cause: unknown } | undefined;

  get hasCrashed(): boolean {
    return this.#crash !== undefined;
  }

  override execProtocol(message: Uint8Array, options?: ExecProtocolOptions) {
    return this.#guard(async () => {
      const result = await super.execProtocol(message, options);
      // PGlite's own checkpoints ask for their errors not to be thrown.
      const cause = result.messages.find((each) => each instanceof messages.DatabaseError && isFatal(each));
      if (cause) this.#crash = { cause };
      return result;
    });
  }

  override execProtocolStream(message: Uint8Array, options?: ExecProtocolOptions) {
    return this.#guard(() => super.execProtocolStream(message, options));
  }

  async #guard<T>(exchange: () => Promise<T>): Promise<T> {
    if (this.#crash) throw this.#crash.cause;
    try {
      return await exchange();
    } catch (cause) {
      if (isFatal(cause)) this.#crash = { cause };
      throw cause;
    }
  }
}
