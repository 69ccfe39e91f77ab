// The simulator keeps an autoscaled workload at its present count. A budget must also let a pod go once it has scaled down.
import { controllerOf, sameWorkload, type ClusterView } from '@bayplan/cluster';
import { hpasOf } from '@bayplan/simulator';
import { optOutsOf, type Finding, type RuleSettings } from '../findings';
import { KINDS_WITHOUT_SPREAD } from '../spread';
import { isTakenOver, type Admitted, type Entry } from './admit';
import { judgeBudgetsAlone } from './budgets-alone';
import { atLeast, floorOf, type LintFinding, type Site } from './finding';
import { siteIn, siteOf } from './sites';

function blockedAtMinimum(view: ClusterView, namespaces: ReadonlySet<string>, checkedAt: string): Finding[] {
  const all = view
    .workloads()
    .filter(({ namespace, kind }) => namespaces.has(namespace) && !KINDS_WITHOUT_SPREAD.has(kind))
    .flatMap((workload) => controllerOf(view, workload) ?? [])
    .filter((controller) => !isTakenOver(view, controller))
    .map((controller) => {
      const [hpa] = hpasOf(view, controller);
      return hpa && controller.replicas !== 0 ? { ...controller, replicas: hpa.minReplicas } : controller;
    });
  return judgeBudgetsAlone(view, all, checkedAt);
}

/** The changed budget, or else the changed autoscaler, or else what `siteOf` finds. */
function siteFor(finding: Finding, changed: readonly Entry[]): Site {
  const { workload, namespace, evidence } = finding;
  const near = changed.filter(({ record }) => record.namespace === namespace);
  const isBudget = ({ record }: Entry) =>
    record.kind === 'PodDisruptionBudget' && evidence.budgets?.includes(record.name);
  const hpa = near.find(
    ({ record }) =>
      record.kind === 'HorizontalPodAutoscaler' &&
      workload &&
      sameWorkload(workload, { ...record.target, namespace: record.namespace }),
  );
  return hpa && !near.some(isBudget) ? siteIn(hpa, ['spec.minReplicas']) : siteOf(finding, changed);
}

/** Those that the release brings. */
export function budgetsAtMinimum(
  { before, stored, entries }: Admitted,
  settings: RuleSettings,
  checkedAt: string,
): LintFinding[] {
  const changed = entries.filter(({ change }) => change);
  const namespaces = new Set(changed.map(({ record }) => record.namespace));
  const known = new Set(blockedAtMinimum(before, namespaces, checkedAt).map(({ id }) => id));
  return blockedAtMinimum(stored, namespaces, checkedAt).flatMap((finding) => {
    const { id, rule, severity, evidence } = finding;
    const controller = finding.workload && controllerOf(stored, finding.workload);
    if (!controller || hpasOf(stored, controller).length === 0) return [];
    const { namespace } = controller;
    const budgets = (evidence.budgets ?? []).map((name) => stored.get('PodDisruptionBudget', namespace, name));
    const annotated = [controller, ...budgets, stored.get('Namespace', '', namespace)];
    if (known.has(id) || settings.severity[rule] === 'off' || optOutsOf(annotated)(rule)) return [];
    return {
      ...finding,
      severity: atLeast(severity, floorOf(settings, rule) ?? 'info'),
      site: siteFor(finding, changed),
    };
  });
}
