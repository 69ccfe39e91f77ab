import type { AccessConfig, Caller } from '@bayplan/api/access';
import { callerWith, grantsOfGroups } from './grants';

export interface Membership {
  /** They include every one that `access.groups` lists. */
  readonly groups: readonly string[];
  /** With those whose names are not known. */
  readonly groupCount: number;
}

export interface Member extends Caller {
  /** Set where they may see nothing at all. It says why. */
  readonly refusal?: string;
}

const MAX_GROUPS_NAMED = 20;

function describeGroups({ groups, groupCount }: Membership): string {
  if (groupCount === 0) return 'The sign-in named no groups at all.';
  const named = groups.slice(0, MAX_GROUPS_NAMED).map((group) => `"${group}"`);
  const more = groupCount > named.length ? ` and ${groupCount - named.length} more` : '';
  return `The sign-in named ${groupCount === 1 ? 'the group' : 'the groups'} ${named.join(', ')}${more}.`;
}

/** Somebody who has what their groups are given. */
export function memberOf(
  name: string,
  via: Caller['via'],
  membership: Membership,
  listed: AccessConfig['groups'],
): Member {
  const caller = callerWith(name, via, grantsOfGroups(listed ?? [], membership.groups));
  if (caller.grants.length > 0) return caller;
  const refusal = `${name} is signed in, but is in no group that has access (access.groups). ${describeGroups(membership)}`;
  return { ...caller, refusal };
}
