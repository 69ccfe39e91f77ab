import { hkdfSync } from 'node:crypto';
import { compactDecrypt, CompactEncrypt } from 'jose';
import type { OidcConfig } from '@bayplan/api/oidc-config';
import { ENCRYPTION, ONLY_THAT_ENCRYPTION } from '../tokens';

/** Every process with the same configuration has the same keys. Another provider's people are other people. */
export const keyFor = (purpose: string, { cookieSecret, issuer, clientId }: OidcConfig): Uint8Array =>
  new Uint8Array(hkdfSync('sha256', cookieSecret, JSON.stringify([issuer, clientId]), `bayplan ${purpose}`, 32));

/** Encrypts one kind of cookie, so that it can be neither read nor altered, nor passed off as another kind. */
export class Sealer<Content> {
  readonly #key: Uint8Array;

  constructor(purpose: string, config: OidcConfig) {
    this.#key = keyFor(purpose, config);
  }

  seal(content: Content): Promise<string> {
    return new CompactEncrypt(Buffer.from(JSON.stringify(content))).setProtectedHeader(ENCRYPTION).encrypt(this.#key);
  }

  async unseal(cookie = ''): Promise<Content | undefined> {
    const opened = await compactDecrypt(cookie, this.#key, ONLY_THAT_ENCRYPTION).catch(() => undefined);
    return opened && (JSON.parse(Buffer.from(opened.plaintext).toString()) as Content);
  }
}
