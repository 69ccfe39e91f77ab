import { createHash, randomBytes } from 'node:crypto';
import { compactDecrypt, CompactEncrypt, decodeProtectedHeader } from 'jose';
import { z } from 'zod';
import type { AccessConfig } from '@bayplan/api/access';

type TokenEntry = AccessConfig['tokens'][number];

/** One sign-in, which its cookie stands for. */
export interface Session {
  /** It begins with `ownerId`. */
  readonly id: string;
  /** Stands for the token or the person. */
  readonly ownerId: string;
  readonly signedInAt: number;
  readonly expiresAt: number;
}

/** How long a token's cookie lasts. No cookie lasts longer. */
export const SIGN_IN_MS = 7 * 86_400_000;

export const ENCRYPTION = { alg: 'dir', enc: 'A256GCM' } as const;
export const ONLY_THAT_ENCRYPTION = {
  keyManagementAlgorithms: [ENCRYPTION.alg],
  contentEncryptionAlgorithms: [ENCRYPTION.enc],
};

const sealedSchema = z.object({ token: z.string(), id: z.string(), expiresAt: z.number() });

const sha256 = (text: string) => createHash('sha256').update(text).digest();

/** A token has 256 random bits, so a fast hash is enough: there is no dictionary to try. */
const hashOf = (token: string) => `sha256:${sha256(token).toString('hex')}`;

export function createToken(): { token: string; hash: string } {
  const token = `bayplan_${randomBytes(32).toString('base64url')}`;
  return { token, hash: hashOf(token) };
}

const cookieKey = (hash: string) => sha256(`cookie ${hash}`);
const cookieId = (hash: string) => sha256(`id ${hash}`).toString('hex').slice(0, 16);

/**
 * The configured tokens, and the cookies that stand for them. A cookie is its token and an expiry, encrypted. So it
 * works on every process and while the database is down, and cannot be forged from the hash alone.
 */
export class Tokens {
  readonly #byHash: ReadonlyMap<string, TokenEntry>;
  readonly #byCookieId: ReadonlyMap<string, TokenEntry>;

  constructor(entries: readonly TokenEntry[]) {
    this.#byHash = new Map(entries.map((entry) => [entry.hash, entry]));
    this.#byCookieId = new Map(entries.map((entry) => [cookieId(entry.hash), entry]));
  }

  entryOf(token: string): TokenEntry | undefined {
    return this.#byHash.get(hashOf(token));
  }

  seal(token: string, expiresAt: number): Promise<string> {
    const hash = hashOf(token);
    const sealed: z.infer<typeof sealedSchema> = { token, id: randomBytes(12).toString('hex'), expiresAt };
    return new CompactEncrypt(Buffer.from(JSON.stringify(sealed)))
      .setProtectedHeader({ ...ENCRYPTION, kid: cookieId(hash) })
      .encrypt(cookieKey(hash));
  }

  async unseal(cookie: string, now: number): Promise<(TokenEntry & Session) | undefined> {
    try {
      const { kid: ownerId = '' } = decodeProtectedHeader(cookie);
      const entry = this.#byCookieId.get(ownerId);
      if (!entry) return undefined;
      const { plaintext } = await compactDecrypt(cookie, cookieKey(entry.hash), ONLY_THAT_ENCRYPTION);
      const { token, id, expiresAt } = sealedSchema.parse(JSON.parse(Buffer.from(plaintext).toString()));
      if (this.entryOf(token) !== entry || now >= expiresAt) return undefined;
      return { ...entry, id: `${ownerId}.${id}`, ownerId, signedInAt: expiresAt - SIGN_IN_MS, expiresAt };
    } catch {
      // Cut short, or tampered with.
      return undefined;
    }
  }
}
