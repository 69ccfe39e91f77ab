import { matchesPattern } from './patterns';

/** A set as plain data, which can be sent to the database. A namespace is in it if it passes every list of patterns. */
export type NamespaceLists = readonly (readonly string[])[];

/** Some of a cluster's namespaces: those that a caller may see, or that a filter chooses. */
export interface NamespaceSet {
  /** Sets with equal keys hold the same namespaces, so answers can be cached under it. */
  readonly key: string;
  readonly isAll: boolean;
  readonly lists: NamespaceLists;
  readonly has: (namespace: string) => boolean;
}

export const EVERY_NAMESPACE: NamespaceSet = { key: '*', isAll: true, lists: [], has: () => true };

/** A list that only leaves some out takes all the others. */
export function splitPatterns(patterns: readonly string[]): { taken: string[]; leftOut: string[] } {
  const leftOut = patterns.filter((pattern) => pattern.startsWith('!')).map((pattern) => pattern.slice(1));
  const taken = patterns.filter((pattern) => !pattern.startsWith('!'));
  return { taken: taken.length === 0 && leftOut.length > 0 ? ['*'] : taken, leftOut };
}

function matcherOf(patterns: readonly string[]): (namespace: string) => boolean {
  const [names, wide] = [new Set(patterns), patterns.filter((pattern) => pattern.includes('*'))];
  return (namespace) => names.has(namespace) || wide.some((pattern) => matchesPattern(pattern, namespace));
}

/** In a pattern, `*` stands for any text. One that begins with `!` leaves out what it matches. */
export function namespacesMatching(patterns: readonly string[]): NamespaceSet {
  const { taken, leftOut } = splitPatterns(patterns);
  if (taken.includes('*') && leftOut.length === 0) return EVERY_NAMESPACE;
  const [isTaken, isLeftOut] = [matcherOf(taken), matcherOf(leftOut)];
  const list = [...new Set(patterns)].sort();
  return { key: JSON.stringify(list), isAll: false, lists: [list], has: (name) => isTaken(name) && !isLeftOut(name) };
}

export function namespacesInBoth(a: NamespaceSet, b: NamespaceSet): NamespaceSet {
  if (a.isAll || b.isAll) return a.isAll ? b : a;
  const lists = [...a.lists, ...b.lists];
  return { key: `${a.key}&${b.key}`, isAll: false, lists, has: (name) => a.has(name) && b.has(name) };
}

export const namespacesFrom = (lists: NamespaceLists): NamespaceSet =>
  lists.map(namespacesMatching).reduce(namespacesInBoth, EVERY_NAMESPACE);

/** Undefined where a `*` leaves the set open. */
export const namesIn = ({ lists, has }: NamespaceSet): string[] | undefined =>
  lists
    .map((list) => splitPatterns(list).taken)
    .find((taken) => taken.every((pattern) => !pattern.includes('*')))
    ?.filter(has);
