import { isFinished, isTemplateOnly, type ClusterView, type Metadata, type WorkloadRef } from '@bayplan/cluster';
import type { Work } from '@bayplan/common';
import { WorkloadFacts } from '../spread/workload-facts';
import {
  findingId,
  isAtLeast,
  subjectFields,
  subjectOfId,
  worstFirst,
  type JudgedFinding,
  type Subject,
} from './finding';
import { optOutsOf } from './opt-out';
import { poolsOfTrouble } from './pools';
import type { RuleCheck, RuleContext, Verdicts } from './rule';

interface Evaluation {
  /** The objects that may opt the subject out. */
  readonly annotated: (Metadata | undefined)[];
  /** It is meant to give way, so nothing about it is more than a note. */
  readonly isPlaceholder?: () => boolean;
  readonly ask: (rule: RuleCheck) => Verdicts;
}

function evaluationOf(subject: Subject, context: RuleContext): Evaluation | undefined {
  const { view } = context;
  if (subject.type === 'node') {
    const node = view.node(subject.name);
    return node && { annotated: [node], ask: (rule) => rule.node?.(node, context) };
  }
  if (subject.type === 'pod') {
    const pod = view.get('Pod', subject.namespace, subject.name);
    if (!pod || isFinished(pod) || pod.mirror || view.workloadOf(pod)) return undefined;
    return { annotated: [pod, view.get('Namespace', '', pod.namespace)], ask: (rule) => rule.pod?.(pod, context) };
  }
  // A ReplicaSet that a Deployment owns has a record, but is no workload.
  if (view.podsOf(subject.workload).size + view.controllersOf(subject.workload).size === 0) return undefined;
  if (isTemplateOnly(view, subject.workload)) return undefined;
  const facts = new WorkloadFacts(view, subject.workload);
  const { controller } = facts;
  // A custom resource may not be read, so its pod template can carry the annotation.
  const own = controller && controller.kind !== 'Rollout' ? [controller] : [controller, ...facts.pods];
  return {
    annotated: [...own, view.get('Namespace', '', subject.workload.namespace)],
    isPlaceholder: () => facts.isPlaceholder,
    ask: (rule) => rule.workload?.(facts, context),
  };
}

export function judge(subject: Subject, context: RuleContext, rules = context.rules): JudgedFinding[] {
  const evaluation = evaluationOf(subject, context);
  if (!evaluation) return [];
  const optedOut = optOutsOf(evaluation.annotated);
  const findings: JudgedFinding[] = [];
  for (const rule of rules) {
    if (!rule[subject.type]) continue;
    const floor = context.settings.severity[rule.name] ?? 'info';
    if (floor === 'off' || optedOut(rule.name)) continue;
    const verdicts = evaluation.ask(rule);
    if (!verdicts) continue;
    for (const { severity: own, summary, evidence = {}, qualifier } of 'severity' in verdicts ? [verdicts] : verdicts) {
      const severity = own !== 'info' && evaluation.isPlaceholder?.() ? 'info' : own;
      const pools = poolsOfTrouble(context.view, subject, evidence);
      findings.push({
        id: findingId(rule.name, subject, qualifier),
        rule: rule.name,
        traits: rule.traits,
        severity: isAtLeast(severity, floor) ? severity : floor,
        ...subjectFields(subject),
        summary,
        evidence: pools ? { ...evidence, pools } : evidence,
      });
    }
  }
  return findings;
}

/** By the configuration, or by an annotation on the subject or its namespace. */
export const isSwitchedOff = (rule: string, subject: Subject, context: RuleContext): boolean =>
  context.settings.severity[rule] === 'off' || optOutsOf(evaluationOf(subject, context)?.annotated ?? [])(rule);

/** In any view, such as a fork that a fix was tried on. `only` saves the time of the other rules. */
export function findingsOf(
  workload: WorkloadRef,
  context: RuleContext,
  only?: (rule: RuleCheck) => boolean,
): JudgedFinding[] {
  const { namespace, kind, name } = workload;
  const subject: Subject = kind === 'Pod' ? { type: 'pod', namespace, name } : { type: 'workload', workload };
  return judge(subject, context, only && context.rules.filter(only)).sort(worstFirst);
}

/** Undefined where no rule makes such an ID. */
export function parseFindingId(
  id: string,
  rules: readonly RuleCheck[],
): { rule: RuleCheck; subject: Subject } | undefined {
  const rule = rules.find(({ name }) => id.startsWith(`${name}:`));
  const subject = subjectOfId(id, rule?.hasQualifier);
  return rule && subject && subject.type in rule ? { rule, subject } : undefined;
}

/** Undefined where it does not hold. */
export function findingById(id: string, context: RuleContext): JudgedFinding | undefined {
  const parsed = parseFindingId(id, context.rules);
  return parsed && judge(parsed.subject, context, [parsed.rule]).find((finding) => finding.id === id);
}

/** Of the bare pods, only those that a rule can have a word on: the pending ones, and those that a budget covers. */
export function subjectsOf(view: ClusterView): Subject[] {
  const covered = view
    .list('PodDisruptionBudget')
    .flatMap(({ namespace, selector }) => view.podsMatching(namespace, selector).filter(({ owner }) => !owner));
  const bare = [...new Set([...view.pendingPods(), ...covered])].filter((pod) => !view.workloadOf(pod));
  return [
    ...view.workloads().map((workload): Subject => ({ type: 'workload', workload })),
    ...view.nodes().map(({ name }): Subject => ({ type: 'node', name })),
    ...bare.map(({ namespace, name }): Subject => ({ type: 'pod', namespace, name })),
  ];
}

/** Worst first. With a namespace, findings on nodes are left out. */
export function* allFindings(context: RuleContext, namespace?: string): Work<JudgedFinding[]> {
  const findings: JudgedFinding[] = [];
  for (const subject of subjectsOf(context.view)) {
    if (namespace !== undefined && subjectFields(subject).namespace !== namespace) continue;
    findings.push(...judge(subject, context));
    yield;
  }
  return findings.sort(worstFirst);
}
