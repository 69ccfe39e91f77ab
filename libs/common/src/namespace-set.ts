import { matchesPattern } from './patterns';

/** Some of a cluster's namespaces: those that a caller may see, or that a filter chooses. */
export interface NamespaceSet {
  /** Sets with equal keys hold the same namespaces, so answers can be cached under it. */
  readonly key: string;
  readonly isAll: boolean;
  readonly has: (namespace: string) => boolean;
}

export const EVERY_NAMESPACE: NamespaceSet = { key: '*', isAll: true, has: () => true };

/** In a pattern, `*` stands for any text. */
export function namespacesMatching(patterns: readonly string[]): NamespaceSet {
  if (patterns.includes('*')) return EVERY_NAMESPACE;
  const names = new Set(patterns);
  const wide = [...names].filter((pattern) => pattern.includes('*'));
  return {
    key: JSON.stringify([...names].sort()),
    isAll: false,
    has: (namespace) => names.has(namespace) || wide.some((pattern) => matchesPattern(pattern, namespace)),
  };
}

export function namespacesInBoth(a: NamespaceSet, b: NamespaceSet): NamespaceSet {
  if (a.isAll || b.isAll) return a.isAll ? b : a;
  return { key: `${a.key}&${b.key}`, isAll: false, has: (namespace) => a.has(namespace) && b.has(namespace) };
}
