import { createHmac } from 'node:crypto';
import type { OidcConfig } from '@bayplan/api/oidc-config';
import { UserError } from '@bayplan/common';
import type { Membership } from '../membership';
import type { Session } from '../tokens';
import type { Person } from './claims';
import { keyFor, Sealer } from './sealer';

export interface PersonSession extends Session, Membership {
  readonly name: string;
  readonly browserId: string;
  /** Some providers want it back, to end their own session. */
  readonly idToken?: string;
}

interface Sealed extends Omit<PersonSession, 'id'> {
  /** Of the groups whose names did not fit. */
  readonly digests: string;
}

/** By default, nginx takes 4 KiB for all the headers of an answer. */
export const MAX_COOKIE_CHARACTERS = 3000;
export const MAX_GROUPS = 200;
const MAX_NAMES_BYTES = 300;
/** 42 bits. The key is secret, so nobody can search for a name that matches another's digest. */
const DIGEST_CHARACTERS = 7;

/**
 * The cookies of people whom the provider has signed in. A cookie holds groups and no grants, so that a change to
 * `access.groups` counts at once. A few groups go in by name, to be shown, and the others as digests.
 */
export class Sessions {
  readonly #sealer: Sealer<Sealed>;
  readonly #digestKey: Uint8Array;
  readonly #listedByDigest: ReadonlyMap<string, string>;

  constructor(
    private readonly config: OidcConfig,
    private readonly listed: ReadonlySet<string>,
  ) {
    this.#sealer = new Sealer('session', config);
    this.#digestKey = keyFor('digest', config);
    this.#listedByDigest = new Map([...listed].map((group) => [this.#digest(group), group]));
  }

  async seal(person: Person & { idToken?: string }, browserId: string, now: number): Promise<string> {
    const kept = this.#groupsToKeep(person.groups);
    const names: string[] = [];
    for (const group of kept)
      if (Buffer.byteLength(JSON.stringify([...names, group])) <= MAX_NAMES_BYTES) names.push(group);
    const sealed: Sealed = {
      ownerId: this.#digest(person.subject, 22),
      browserId,
      name: person.name,
      signedInAt: now,
      expiresAt: now + this.config.sessionDuration,
      groups: names,
      groupCount: person.groups.length,
      digests: kept.flatMap((group) => (names.includes(group) ? [] : this.#digest(group))).join(''),
    };
    const whole = await this.#sealer.seal({ ...sealed, idToken: person.idToken });
    return whole.length <= MAX_COOKIE_CHARACTERS ? whole : this.#sealer.seal(sealed);
  }

  async unseal(cookie: string | undefined, now: number): Promise<PersonSession | undefined> {
    const sealed = await this.#sealer.unseal(cookie);
    if (!sealed) return undefined;
    const { digests, groups, ...session } = sealed;
    const expiresAt = Math.min(session.expiresAt, session.signedInAt + this.config.sessionDuration);
    if (now >= expiresAt) return undefined;
    const more = (digests.match(new RegExp(`.{${DIGEST_CHARACTERS}}`, 'g')) ?? []).flatMap(
      (digest) => this.#listedByDigest.get(digest) ?? [],
    );
    return { ...session, id: `${session.ownerId}.${session.browserId}`, expiresAt, groups: [...groups, ...more] };
  }

  #groupsToKeep(groups: readonly string[]): string[] {
    const listed = groups.filter((group) => this.listed.has(group));
    if (listed.length > MAX_GROUPS)
      throw new UserError(
        `You are in ${listed.length} of the groups in access.groups, and a sign-in holds ${MAX_GROUPS}.`,
      );
    return [...listed, ...groups.filter((group) => !this.listed.has(group))].slice(0, MAX_GROUPS);
  }

  #digest(text: string, characters = DIGEST_CHARACTERS): string {
    return createHmac('sha256', this.#digestKey).update(text).digest('base64url').slice(0, characters);
  }
}
