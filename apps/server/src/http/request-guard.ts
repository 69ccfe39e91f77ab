import type { IncomingMessage } from 'node:http';
import { Injectable } from '@nestjs/common';
import { Settings } from '../settings';

export interface Refusal {
  readonly status: number;
  readonly detail: string;
}

export const isLoopback = (host: string): boolean => /^(localhost|127(\.\d{1,3}){3}|::1|\[::1\])$/i.test(host);

/** Decides who may ask, for REST and the socket alike. */
@Injectable()
export class RequestGuard {
  readonly #publicUrl: URL | undefined;

  constructor({ config }: Settings) {
    this.#publicUrl = config.publicUrl ? new URL(config.publicUrl) : undefined;
  }

  /** The Host check stops DNS rebinding, and the Origin check stops other sites' pages. */
  refusalOf({ headers: { host = '', origin } }: IncomingMessage): Refusal | undefined {
    const asked = URL.canParse(`http://${host}`) ? new URL(`http://${host}`) : undefined;
    if (!asked || !(isLoopback(asked.hostname) || asked.hostname === this.#publicUrl?.hostname)) {
      return { status: 403, detail: `Bayplan does not answer to the host "${host}". Name it in publicUrl.` };
    }
    if (origin !== undefined && origin !== asked.origin && origin !== this.#publicUrl?.origin) {
      return { status: 403, detail: `Requests from pages at "${origin}" are refused.` };
    }
    return undefined;
  }
}
