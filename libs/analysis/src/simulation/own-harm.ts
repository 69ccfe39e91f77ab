// What a simulation does to the namespaces of a caller who sees only some.
import { objectKey } from '@bayplan/cluster';
import type { NamespaceSet } from '@bayplan/common';
import { agree, listed } from '@bayplan/format';
import { overallVerdict, verdictOn, type Verdict, type WorkloadHarm } from './harm';
import type { Run } from './orders';

/** For one workload, and for several. */
const FATES: Record<Exclude<Verdict, 'unharmed'>, readonly [string, string]> = {
  outage: ['goes down and stays down', 'go down and stay down'],
  unknown: ['could not be checked in full', 'could not be checked in full'],
  blocked: ['is held up for good', 'are held up for good'],
  degraded: ['does not get all its pods back', 'do not get all their pods back'],
  interrupted: ['is down until new pods start', 'are down until new pods start'],
};

/** The verdict may be that of a pod without a workload. */
export function describeOwnHarm(verdict: Verdict, workloads: readonly WorkloadHarm[]): string {
  if (verdict === 'unharmed') return 'Your workloads are unharmed.';
  const names = workloads.filter((row) => verdictOn(row) === verdict).map(objectKey);
  if (names.length > 0) return `${listed(names, 2)} ${agree(names.length, ...FATES[verdict])}.`;
  return verdict === 'unknown' ? 'A pod of yours could not be checked.' : 'A pod of yours is lost or held up.';
}

/** Empty unless the verdict is worse than the caller's own part of it. */
export function openingFor({ pods, workloads, verdict }: Run, visible: NamespaceSet): string[] {
  if (visible.isAll) return [];
  const rows = workloads.filter(({ namespace }) => visible.has(namespace));
  const own = overallVerdict(
    pods.filter(({ pod }) => visible.has(pod.namespace)),
    rows,
  );
  return own === verdict ? [] : [`${describeOwnHarm(own, rows)} The verdict also counts other teams.`];
}

/** So that a list which is cut short, and a sentence which names a few, have the caller's own. */
export function ownFirst<T>(items: readonly T[], namespaceOf: (item: T) => string, visible: NamespaceSet): T[] {
  const isOthers = (item: T) => Number(!visible.has(namespaceOf(item)));
  return visible.isAll ? [...items] : items.toSorted((a, b) => isOthers(a) - isOthers(b));
}
