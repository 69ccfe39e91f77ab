import type { AccessConfig, Caller, Grant, Role } from '@bayplan/api/access';
import { namespacesOf } from '@bayplan/api/grants';

export const everywhere = (role: Role): Grant => ({ role, clusters: ['*'], namespaces: ['*'] });

export const callerWith = (name: string | null, via: Caller['via'], grants: readonly Grant[]): Caller => ({
  name,
  role: grants.some(({ role }) => role === 'operator') ? 'operator' : 'viewer',
  via,
  grants: grants.map(({ role, clusters, namespaces }) => ({ role, clusters, namespaces })),
});

/** The group `*` has everybody who has signed in. */
export const grantsOfGroups = (groups: NonNullable<AccessConfig['groups']>, memberOf: readonly string[]): Grant[] =>
  groups.filter(({ name }) => name === '*' || memberOf.includes(name));

/** Whether nothing of these clusters is hidden from the caller. */
export const seesAllOf = (caller: Caller, clusters: readonly { readonly name: string }[]): boolean =>
  clusters.every(({ name }) => namespacesOf(caller, name)?.isAll);
