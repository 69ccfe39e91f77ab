import {
  affinityTermsOf,
  matchesSelector,
  type AffinityGroup,
  type BoundPods,
  type ClusterView,
  type Labels,
  type LabelSelector,
  type PodAffinity,
  type PodAffinityTerm,
  type PodRecord,
  type PodSpec,
} from '@bayplan/cluster';
import { addToGroup, memoise } from '@bayplan/common';

export const requiredTerms = (rules: PodAffinity | undefined) =>
  rules?.requiredDuringSchedulingIgnoredDuringExecution ?? [];

export const preferredTerms = (rules: PodAffinity | undefined) =>
  rules?.preferredDuringSchedulingIgnoredDuringExecution ?? [];

/** Whose term it is: a pod, or a group of them. */
export type TermOwner = Pick<PodRecord, 'namespace' | 'spec'>;

function coversNamespace(view: ClusterView, term: PodAffinityTerm, owner: TermOwner, namespace: string): boolean {
  const { namespaces, namespaceSelector } = term;
  if (!namespaceSelector) return namespaces ? namespaces.includes(namespace) : namespace === owner.namespace;
  // The API server gives every namespace this label, so it is known even where the namespace was not read.
  const labels = view.get('Namespace', '', namespace)?.labels ?? { 'kubernetes.io/metadata.name': namespace };
  return namespaces?.includes(namespace) || matchesSelector(namespaceSelector, labels);
}

/** Whether a term of `owner`'s is about `other`. */
export const termMatches = (view: ClusterView, term: PodAffinityTerm, owner: TermOwner, other: PodRecord): boolean =>
  matchesSelector(term.labelSelector, other.labels) && coversNamespace(view, term, owner, other.namespace);

function namespacesOfTerm(view: ClusterView, term: PodAffinityTerm, owner: TermOwner): string[] {
  const { namespaces, namespaceSelector } = term;
  if (!namespaces && !namespaceSelector) return [owner.namespace];
  const known = () =>
    view.count('Namespace') > 0
      ? view.list('Namespace').map(({ name }) => name)
      : view.list('Pod').map(({ namespace }) => namespace);
  return [...new Set([...(namespaces ?? []), ...(namespaceSelector ? known() : [])])].filter((namespace) =>
    coversNamespace(view, term, owner, namespace),
  );
}

/** All the pods that a term of `owner`'s is about, bound or not. */
export const podsMatchingTerm = (view: ClusterView, term: PodAffinityTerm, owner: TermOwner): PodRecord[] =>
  namespacesOfTerm(view, term, owner).flatMap((namespace) => view.podsMatching(namespace, term.labelSelector));

export const boundPodsMatchingTerm = (view: ClusterView, term: PodAffinityTerm, owner: TermOwner): BoundPods[] =>
  namespacesOfTerm(view, term, owner).flatMap((namespace) => view.boundPodsMatching(namespace, term.labelSelector));

const ANY_LABEL = '';

/** Whatever the selector matches has one of these labels. */
function labelsNeededBy({ matchLabels = {}, matchExpressions = [] }: LabelSelector = {}): string[] {
  const [label] = Object.entries(matchLabels);
  if (label) return [label.join('=')];
  const choice = matchExpressions.find(({ operator }) => operator === 'In');
  return choice ? (choice.values ?? []).map((value) => `${choice.key}=${value}`) : [ANY_LABEL];
}

const selectorsOf = memoise((spec: PodSpec) => {
  const selectors = affinityTermsOf(spec).map(({ labelSelector }) => labelSelector);
  return { selectors, needed: selectors.flatMap(labelsNeededBy) };
});

/** Finds those that have a term whose selector matches some labels, without trying each of thousands. They stay in order. */
export function finderAmong<Owner extends TermOwner>(owners: readonly Owner[]): (labels: Labels) => Owner[] {
  const places = new Map<string, number[]>();
  owners.forEach(({ spec }, place) => {
    for (const label of selectorsOf(spec).needed) addToGroup(places, label, place);
  });
  return memoise((labels: Labels): Owner[] => {
    const own = [ANY_LABEL, ...Object.entries(labels).map((label) => label.join('='))];
    return [...new Set(own.flatMap((label) => places.get(label) ?? []))]
      .sort((a, b) => a - b)
      .flatMap((place) => owners[place] ?? [])
      .filter(({ spec }) => selectorsOf(spec).selectors.some((selector) => matchesSelector(selector, labels)));
  });
}

const groupFinder = memoise(finderAmong<AffinityGroup>);

/** The groups of bound pods whose own terms may be about this pod. */
export const opinionatedGroups = (view: ClusterView, { namespace, labels }: PodRecord): AffinityGroup[] =>
  view.affinityGroupsToward(namespace).flatMap((groups) => groupFinder(groups)(labels));
