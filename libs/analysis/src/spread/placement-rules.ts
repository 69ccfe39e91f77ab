import {
  CONTROLLER_KINDS,
  isEmptySelector,
  isInjected,
  isTemplateOnly,
  labelOf,
  matchesSelector,
  sameWorkload,
  withLabelKeys,
  type ClusterView,
  type Labels,
  type LabelSelector,
  type NodeRecord,
  type PodAffinity,
  type PodAffinityTerm,
  type PodRecord,
  type PodTemplate,
  type SpreadConstraint,
  type WorkloadRef,
} from '@bayplan/cluster';
import { memoise } from '@bayplan/common';

/** A spread constraint or (anti-)affinity term of the newest revision, and what is wrong with it. */
export interface RuleFault {
  readonly type: 'spread' | 'anti-affinity' | 'affinity';
  readonly hard: boolean;
  /** Its place in `topologySpreadConstraints`, or in the required or preferred terms. */
  readonly index: number;
  readonly topologyKey: string;
  readonly fault:
    | 'violated'
    | 'selector-misses-own-pods'
    | 'selector-matches-nothing'
    | 'topology-key-missing'
    | 'old-revision-counted'
    | 'one-domain'
    | 'selector-too-wide';
}

/** A spread constraint or an (anti-)affinity term, in one shape. */
export interface PlacementRule extends Omit<RuleFault, 'fault'> {
  /** With the pod's own values for `matchLabelKeys`. */
  readonly selector: LabelSelector | undefined;
  readonly constraint?: SpreadConstraint;
  readonly term?: PodAffinityTerm;
}

function rulesOfAffinity(type: RuleFault['type'], affinity: PodAffinity | undefined): PlacementRule[] {
  const rule = (term: PodAffinityTerm, index: number, hard: boolean): PlacementRule => {
    return { type, hard, index, topologyKey: term.topologyKey, selector: term.labelSelector, term };
  };
  const required = affinity?.requiredDuringSchedulingIgnoredDuringExecution ?? [];
  const preferred = affinity?.preferredDuringSchedulingIgnoredDuringExecution ?? [];
  return [
    ...required.map((term, index) => rule(term, index, true)),
    ...preferred.map(({ podAffinityTerm }, index) => rule(podAffinityTerm, index, false)),
  ];
}

/** Of a pod, or of a revision: their affinity terms already have the label keys written in. */
export function placementRulesOf({ labels, spec }: PodTemplate): PlacementRule[] {
  if (!spec.topologySpreadConstraints && !spec.affinity) return [];
  return [
    ...(spec.topologySpreadConstraints ?? []).map((constraint, index): PlacementRule => ({
      type: 'spread',
      hard: constraint.whenUnsatisfiable === 'DoNotSchedule',
      index,
      topologyKey: constraint.topologyKey,
      selector: withLabelKeys(constraint.labelSelector, constraint.matchLabelKeys, labels),
      constraint,
    })),
    // Argo's own term comes last, and is not the template's.
    ...rulesOfAffinity('anti-affinity', spec.affinity?.podAntiAffinity).filter(
      ({ term }) => !term || !isInjected(term, labels),
    ),
    ...rulesOfAffinity('affinity', spec.affinity?.podAffinity),
  ];
}

export const faultOf = ({ type, hard, index, topologyKey }: PlacementRule, fault: RuleFault['fault']): RuleFault => ({
  type,
  hard,
  index,
  topologyKey,
  fault,
});

function coversOwnNamespace(view: ClusterView, { term }: PlacementRule, namespace: string): boolean {
  if (!term?.namespaces?.length && !term?.namespaceSelector) return true;
  if (term.namespaces?.includes(namespace)) return true;
  const labels = view.get('Namespace', '', namespace)?.labels;
  // Where the namespace was not read, its labels may well match.
  return term.namespaceSelector !== undefined && (!labels || matchesSelector(term.namespaceSelector, labels));
}

function namespacesOf(view: ClusterView, rule: PlacementRule, own: string): string[] {
  const { namespaces = [], namespaceSelector } = rule.term ?? {};
  const selected = namespaceSelector
    ? view.list('Namespace').filter(({ labels }) => matchesSelector(namespaceSelector, labels))
    : [];
  const names = [...namespaces, ...selected.map(({ name }) => name)];
  return [...new Set(coversOwnNamespace(view, rule, own) ? [own, ...names] : names)];
}

/** The scheduler counts no pods for a spread constraint whose selector is empty. */
const countsNothing = ({ type, selector }: PlacementRule) =>
  !selector || (type === 'spread' && isEmptySelector(selector));

/** Whether the rule counts a pod with these labels in the namespace of the rule's owner. */
export const countsOwn = (view: ClusterView, rule: PlacementRule, namespace: string, labels: Labels): boolean =>
  !countsNothing(rule) && matchesSelector(rule.selector, labels) && coversOwnNamespace(view, rule, namespace);

export const podsCountedBy = (view: ClusterView, rule: PlacementRule, namespace: string): PodRecord[] =>
  countsNothing(rule)
    ? []
    : namespacesOf(view, rule, namespace).flatMap((name) => view.podsMatching(name, rule.selector));

/** Whether a term is aimed at other workloads, even at one that has no pod just now, or that was not read. */
export function targetsOthers(view: ClusterView, rule: PlacementRule, workload: WorkloadRef): boolean {
  if (!rule.term || !rule.selector) return false;
  if (rule.term.mismatchLabelKeys?.length) return true;
  if (rule.term.namespaceSelector && view.count('Namespace') === 0) return true;
  if (podsCountedBy(view, rule, workload.namespace).some((pod) => !sameWorkload(view.workloadOf(pod), workload))) {
    return true;
  }
  return namespacesOf(view, rule, workload.namespace).some((namespace) => {
    const controllers = CONTROLLER_KINDS.flatMap((kind) => view.list(kind, namespace));
    const isUnread = controllers.length === 0 && namespace !== workload.namespace && view.count('Namespace') === 0;
    return (
      isUnread ||
      controllers.some(
        (other) =>
          other.template &&
          matchesSelector(rule.selector, other.template.labels) &&
          !sameWorkload(view.workloadOf(other), workload) &&
          !isTemplateOnly(view, other),
      )
    );
  });
}

interface KeyCoverage {
  readonly values: ReadonlySet<string>;
  readonly lacking: readonly NodeRecord[];
}

const coverageAmong = memoise((_nodes: readonly NodeRecord[]) => new Map<string, KeyCoverage>());

/** A label as the scheduler reads it, with no fallback to an older name. Cached for as long as the array lives. */
export function coverageOf(nodes: readonly NodeRecord[], key: string): KeyCoverage {
  const cache = coverageAmong(nodes);
  let coverage = cache.get(key);
  if (!coverage) {
    let values: ReadonlySet<string> | undefined;
    coverage = {
      // Judging a trial seldom needs these, and there may be one for each node.
      get values() {
        return (values ??= new Set(nodes.map((node) => labelOf(node.labels, key)).filter((it) => it !== undefined)));
      },
      lacking: nodes.filter((node) => labelOf(node.labels, key) === undefined),
    };
    cache.set(key, coverage);
  }
  return coverage;
}
