// What a caller's grants come to. The dashboard uses it too, so it imports no schema.
import { matchesPattern, namespacesMatching, type NamespaceSet } from '@bayplan/common';
import type { Caller, Role } from './access';
import { patternsIn, type SilenceFields } from './patterns';

/** Undefined where the caller has that role nowhere in the cluster. */
export function namespacesOf({ grants }: Caller, cluster: string, role: Role = 'viewer'): NamespaceSet | undefined {
  const here = grants.filter(
    (grant) =>
      (role === 'viewer' || grant.role === role) && grant.clusters.some((pattern) => matchesPattern(pattern, cluster)),
  );
  return here.length > 0 ? namespacesMatching(here.flatMap(({ namespaces }) => namespaces)) : undefined;
}

/** A * may stand for separators too, so what follows the first says nothing about the namespace. */
const upToStar = (pattern: string) => pattern.replace(/\*.*/s, '*');

function namespaceOfFinding(pattern: string): string {
  const [rule = '', namespace = ''] = pattern.split(':');
  return rule.includes('*') ? '*' : upToStar(namespace);
}

/** For each field that is given, the pattern of the namespaces that each of its patterns can reach. */
function reachOf({ namespace, workload, finding }: SilenceFields): string[][] {
  return [
    namespace ? patternsIn(namespace) : [],
    workload ? patternsIn(workload).map((pattern) => upToStar(pattern.split('/', 1).join())) : [],
    finding ? patternsIn(finding).map(namespaceOfFinding) : [],
  ].filter((patterns) => patterns.length > 0);
}

/**
 * Whether a silence can cover only alerts of these namespaces, now and later, and names no other. A grant's pattern
 * matches a silence's as text only where it matches all that this one does.
 */
export function silenceLiesIn(match: SilenceFields, namespaces: NamespaceSet): boolean {
  if (namespaces.isAll) return true;
  const fields = reachOf(match);
  const isOwn = (pattern: string) => pattern !== '' && namespaces.has(pattern);
  return fields.some((patterns) => patterns.every(isOwn)) && fields.flat().every((each) => each === '*' || isOwn(each));
}

export function maySilence(caller: Caller, cluster: string, match: SilenceFields): boolean {
  const operated = namespacesOf(caller, cluster, 'operator');
  return operated !== undefined && silenceLiesIn(match, operated);
}
