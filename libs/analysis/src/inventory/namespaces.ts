// Which namespaces a question is about.
import {
  matchesSelector,
  parseSelector,
  type ClusterView,
  type Kind,
  type NamespaceRecord,
  type RecordsByKind,
  type WorkloadRef,
} from '@bayplan/cluster';
import {
  compareText,
  EVERY_NAMESPACE,
  groupBy,
  matchesPattern,
  namesIn,
  namespacesInBoth,
  namespacesMatching,
  NotFoundError,
  splitPatterns,
  UserError,
  type NamespaceSet,
} from '@bayplan/common';
import { listed, unknownName } from '@bayplan/format';

interface Asking {
  readonly view: ClusterView;
  /** What the caller may see. Nothing else is chosen, and no error names anything else. */
  readonly visible: NamespaceSet;
}

interface Filter {
  /** Patterns, separated by commas. */
  readonly namespace?: string | undefined;
  readonly namespaceSelector?: string | undefined;
}

/** A finding, or without a rule what one could be about. */
export interface Subject {
  readonly namespace: string | null;
  readonly workload: WorkloadRef | null;
  readonly node: string | null;
  readonly pod: string | null;
  readonly rule?: string;
}

export interface ChosenNamespaces extends NamespaceSet {
  /** It can follow "in", as in "payments and ledger". Undefined for the whole cluster. */
  readonly description?: string;
  /** They were asked for by name, and what is about a node has none of those names. */
  readonly isByName?: boolean;
  /** Set where only part of what is in them is chosen, as by a receiver's routes. It then decides alone. */
  readonly takes?: (subject: Subject) => boolean;
}

const NAME_LABEL = 'kubernetes.io/metadata.name';

const patternsOf = ({ namespace }: Filter) => namespace?.split(',').map((pattern) => pattern.trim());

const hasLabels = (view: ClusterView) => view.wasRead('Namespace') && view.count('Namespace') > 0;

/** The API server gives each the label with its name, and a file that was written by hand may lack it. */
const labelsOf = ({ name, labels }: NamespaceRecord) => ({ ...labels, [NAME_LABEL]: name });

/** By name. A file may have pods and no Namespaces. */
export function namespacesIn(view: ClusterView, among: NamespaceSet): string[] {
  const names = new Set(view.list('Namespace').map(({ name }) => name));
  for (const { namespace } of view.workloads()) names.add(namespace);
  if (!hasLabels(view)) for (const { namespace } of view.list('Pod')) names.add(namespace);
  return [...names].filter(among.has).sort(compareText);
}

/** It takes the index where the namespaces are named. */
export function listAmong<K extends Kind>(view: ClusterView, kind: K, chosen: NamespaceSet): RecordsByKind[K][] {
  if (chosen.isAll) return view.list(kind);
  const named = namesIn(chosen)?.flatMap((namespace) => view.list(kind, namespace));
  return named ?? view.list(kind).filter(({ namespace }) => chosen.has(namespace));
}

export function describeNamespaces({ view, visible }: Asking) {
  const workloads = groupBy(view.workloads(), ({ namespace }) => namespace);
  const items = namespacesIn(view, visible).map((name) => {
    const { [NAME_LABEL]: _, ...labels } = view.get('Namespace', '', name)?.labels ?? {};
    return { name, labels, workloads: workloads.get(name)?.length ?? 0 };
  });
  return { items, hasLabels: hasLabels(view) };
}

function selected({ view, visible }: Asking, text: string): NamespaceSet {
  const selector = parseSelector(text);
  if (!hasLabels(view)) {
    throw new UserError(
      "Namespaces cannot be chosen by label, since the cluster's Namespaces were not read. Choose them by name, or let Bayplan list Namespaces; a file must include them.",
    );
  }
  const all = view.list('Namespace').filter(({ name }) => visible.has(name));
  const names = all.filter((one) => matchesSelector(selector, labelsOf(one))).map(({ name }) => name);
  if (names.length > 0) return namespacesMatching(names);
  const known = all.flatMap(({ labels }) => Object.entries(labels).filter(([key]) => key !== NAME_LABEL));
  throw new NotFoundError(unknownName('namespace with', text, new Set(known.map((label) => label.join('=')))));
}

function describePatterns(patterns: readonly string[]): string {
  const { taken, leftOut } = splitPatterns([...new Set(patterns)]);
  const but = leftOut.length > 0 ? ` but ${listed(leftOut)}` : '';
  return `${taken.includes('*') ? 'every namespace' : listed(taken) || 'no namespace'}${but}`;
}

function describeFilter(filter: Filter, named: NamespaceSet, visible: NamespaceSet): string {
  const names = named.isAll ? undefined : describePatterns(patternsOf(filter) ?? []);
  if (filter.namespaceSelector === undefined) return names ?? describePatterns(visible.lists.at(-1) ?? []);
  return `the namespaces with ${filter.namespaceSelector.trim()}${names ? ` among ${names}` : ''}`;
}

/** Those that the caller may see, and that the filter takes. A selector that takes none is an error. */
export function chooseNamespaces(asking: Asking, filter: Filter): ChosenNamespaces {
  const [patterns, { namespaceSelector }] = [patternsOf(filter), filter];
  const named = patterns ? namespacesMatching(patterns) : EVERY_NAMESPACE;
  const labelled = namespaceSelector === undefined ? EVERY_NAMESPACE : selected(asking, namespaceSelector);
  const chosen = [named, labelled].reduce(namespacesInBoth, asking.visible);
  if (chosen.isAll) return chosen;
  return { ...chosen, description: describeFilter(filter, named, asking.visible), isByName: !named.isAll };
}

/** The names and patterns of a filter that match nothing which the caller can see in the view. */
export function absentNamespaces({ view, visible }: Asking, filter: Filter): string[] {
  const isPresent = (name: string) =>
    visible.has(name) && (view.get('Namespace', '', name) !== undefined || view.list('Pod', name).length > 0);
  const doubtful = splitPatterns(patternsOf(filter) ?? []).taken.filter((name) => name !== '*' && !isPresent(name));
  const known = doubtful.length > 0 ? namespacesIn(view, visible) : [];
  return doubtful.filter((pattern) => !known.some((name) => matchesPattern(pattern, name)));
}

/** Like `chooseNamespaces`, for where a mistyped name must not pass for a namespace with nothing wrong in it. */
export function requireNamespaces(asking: Asking, filter: Filter): ChosenNamespaces {
  const [absent] = absentNamespaces(asking, filter);
  if (absent === undefined) return chooseNamespaces(asking, filter);
  throw new NotFoundError(unknownName('namespace', absent, namespacesIn(asking.view, asking.visible)));
}

export const runsPodOf = (view: ClusterView, node: string, chosen: NamespaceSet): boolean =>
  view.load(node).pods.some(({ namespace }) => chosen.has(namespace));

/** Whether a finding is theirs. One about a node is, while a pod of theirs is on that node. */
export function concernsAny(view: ClusterView, finding: Subject, chosen: ChosenNamespaces): boolean {
  const { namespace, node } = finding;
  if (chosen.takes) return chosen.takes(finding);
  if (chosen.isAll) return true;
  if (namespace !== null) return chosen.has(namespace);
  return !chosen.isByName && node !== null && runsPodOf(view, node, chosen);
}

export const takesWorkload = (chosen: ChosenNamespaces, workload: WorkloadRef): boolean =>
  chosen.takes?.({ namespace: workload.namespace, workload, node: null, pod: null }) ?? chosen.has(workload.namespace);

/** " in payments", or nothing for the whole cluster. */
export const inChosen = ({ description }: ChosenNamespaces): string => (description ? ` in ${description}` : '');

export const narrowedTo = (view: ClusterView, chosen: ChosenNamespaces) =>
  chosen.description === undefined
    ? undefined
    : { description: chosen.description, namespaces: namespacesIn(view, chosen) };
