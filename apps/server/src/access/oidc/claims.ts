import type { OidcConfig } from '@bayplan/api/oidc-config';
import { isFields } from '@bayplan/cluster';
import { UserError } from '@bayplan/common';

type Claims = Readonly<Record<string, unknown>>;

export interface Person {
  readonly subject: string;
  readonly name: string;
  readonly groups: readonly string[];
}

const MAX_NAME_CHARACTERS = 100;

/** A claim's own name may have dots, as a URL does. Otherwise dots lead inside it, as in `realm_access.roles`. */
const claimOf = (claims: Claims, name: string): unknown =>
  claims[name] ??
  name.split('.').reduce<unknown>((part, key) => (isFields(part) ? part[key] : undefined), claims) ??
  undefined;

const isText = (value: unknown): value is string => typeof value === 'string' && value !== '';

/** The ID token's claims count first. `userInfo` is called only for what they lack. */
export async function personOf(
  idToken: Claims & { sub: string },
  userInfo: () => Promise<Claims>,
  { groupsClaim, nameClaim }: OidcConfig,
): Promise<Person> {
  const [hasGroups, hasName] = [groupsClaim, nameClaim].map((name) => claimOf(idToken, name) !== undefined);
  // A name is not worth failing for.
  const more = hasGroups ? (hasName ? {} : await userInfo().catch(() => ({}))) : await userInfo();
  const claim = (name: string) => claimOf(idToken, name) ?? claimOf(more, name);
  const groups = claim(groupsClaim);
  // Entra ID does this beyond 200 groups.
  if (groups === undefined && claim(`_claim_names.${groupsClaim}`) !== undefined) {
    throw new UserError(
      'The provider left your groups out, as it does for people who have many. ' +
        'It must be set to send only the groups that are assigned to Bayplan.',
    );
  }
  return {
    subject: idToken.sub,
    name: ([nameClaim, 'preferred_username'].map(claim).find(isText) ?? idToken.sub).slice(0, MAX_NAME_CHARACTERS),
    groups: [...new Set([groups].flat().filter(isText))],
  };
}
