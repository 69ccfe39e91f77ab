// What is certain from the manifests alone.
import { imaginedPod, isController, type ClusterView, type ControllerRecord } from '@bayplan/cluster';
import type { Work } from '@bayplan/common';
import { workloadRefOf } from '@bayplan/simulator';
import { findingsOf, optOutsOf, withoutDetails, type Finding, type RuleContext } from '../findings';
import { KINDS_WITHOUT_SPREAD } from '../spread';
import { isTakenOver, type Admitted, type Entry } from './admit';
import { judgeBudgetsAlone } from './budgets-alone';
import { judgeContradictions } from './contradictions';
import { atLeast, floorOf, type LintFinding } from './finding';
import { judgeRulesAlone } from './rules-alone';
import { siteInBudget, siteOf } from './sites';

/** The workloads that keep their pods running. */
const replicatedOf = (view: ClusterView, { record }: Entry): ControllerRecord[] =>
  isController(record) && !KINDS_WITHOUT_SPREAD.has(record.kind) && !isTakenOver(view, record) ? [record] : [];

/** These rules are told only where the configuration makes them more than a note. They need one pod to look at. */
function configuredFindings(controller: ControllerRecord, context: RuleContext): Finding[] {
  const { namespace, kind, name, template, replicas } = controller;
  const rules = ['missing-requests', ...(replicas === 1 ? ['single-replica'] : [])].filter(
    (rule) => (floorOf(context.settings, rule) ?? 'info') !== 'info',
  );
  if (!template || replicas === 0 || rules.length === 0) return [];
  const view = context.view.fork();
  view.put(imaginedPod(namespace, `${name}~new`, { ...template, owner: { kind, name } }));
  return findingsOf(workloadRefOf(controller), { ...context, view }, (rule) => rules.includes(rule.name)).map(
    withoutDetails,
  );
}

export function* judgeAlone(
  { stored: view, entries }: Admitted,
  given: RuleContext,
  checkedAt: string,
  notes: Set<string>,
): Work<LintFinding[]> {
  const { settings } = given;
  const changed = entries.filter(({ change }) => change);
  const all = entries.flatMap((entry) => replicatedOf(view, entry));
  const findings = judgeBudgetsAlone(view, all, checkedAt);
  for (const controller of all) {
    findings.push(...judgeRulesAlone(view, controller, checkedAt, notes));
    findings.push(...judgeContradictions(controller));
    findings.push(...configuredFindings(controller, { ...given, view }));
    yield;
  }
  return findings.flatMap((finding) => {
    const { rule, namespace, workload, evidence } = finding;
    const about = (kind: string, names: readonly string[] = []) =>
      changed.filter(
        ({ record }) => record.kind === kind && record.namespace === namespace && names.includes(record.name),
      );
    const budgets = about('PodDisruptionBudget', evidence.budgets);
    const own = workload ? about(workload.kind, [workload.name]) : [];
    const annotated = [...own, ...budgets].map(({ record }) => record);
    if (annotated.length === 0 || settings.severity[rule] === 'off') return [];
    if (optOutsOf([...annotated, view.get('Namespace', '', namespace ?? '')])(rule)) return [];
    const site = budgets[0] ? siteInBudget(budgets[0]) : siteOf(finding, entries);
    return { ...finding, severity: atLeast(finding.severity, floorOf(settings, rule) ?? 'info'), site };
  });
}
