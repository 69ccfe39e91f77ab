import { findingNow, type AlertRecord, type BareFinding } from '../model/alert';
import { isAtLeast } from '../model/severity';

/** The IDs that its trouble can have once its workload is read as an Argo Rollout. */
function laterIdsOf({ id, rule, workload }: BareFinding): string[] {
  if (workload?.kind !== 'Rollout' && workload?.kind !== 'ReplicaSet') return [];
  const { kind, name } = workload;
  // Where ReplicaSets are not read, a pod is filed under its own until the Rollout is known.
  const own = kind === 'Rollout' ? id : id.replace(`:${kind}:${name}`, `:Rollout:${name.replace(/-[^-]*$/, '')}`);
  return rule === 'short-of-replicas' ? [own, own.replace(rule, 'stuck-rollout')] : [own];
}

/** Puts what has been told in the place of the same trouble under a new ID, unless that is worse. */
export function withToldKept(
  findings: readonly BareFinding[],
  open: ReadonlyMap<string, AlertRecord>,
): readonly BareFinding[] {
  const told = new Map<string, AlertRecord>();
  for (const alert of open.values()) {
    if (alert.firedAt === undefined) continue;
    for (const id of laterIdsOf(alert.finding)) if (!open.has(id)) told.set(id, alert);
  }
  if (!findings.some(({ id }) => told.has(id))) return findings;
  const holding = new Set(findings.map(({ id }) => id));
  return findings.map((finding) => {
    const alert = told.get(finding.id);
    const isSame = alert && !holding.has(alert.finding.id) && isAtLeast(alert.severity, finding.severity);
    return isSame ? findingNow(alert) : finding;
  });
}
