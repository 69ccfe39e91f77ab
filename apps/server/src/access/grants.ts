import type { AccessConfig, Caller, Grant, Role } from '@bayplan/api/access';
import { matchesPattern, namespacesMatching, type NamespaceSet } from '@bayplan/common';

/** Undefined where the caller has that role nowhere in the cluster. */
export function namespacesOf({ grants }: Caller, cluster: string, role: Role = 'viewer'): NamespaceSet | undefined {
  const here = grants.filter(
    (grant) =>
      (role === 'viewer' || grant.role === role) && grant.clusters.some((pattern) => matchesPattern(pattern, cluster)),
  );
  return here.length > 0 ? namespacesMatching(here.flatMap(({ namespaces }) => namespaces)) : undefined;
}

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
