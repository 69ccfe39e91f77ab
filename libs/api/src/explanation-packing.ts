// Most of an explanation's nodes repeat each other. It is free of zod, so that a browser can load it.
import type { Work } from '@bayplan/common';
import type { ExplainedNode, Explanation } from './explanation';

/** Keeps each different value once. */
class Dictionary<T> {
  readonly values: T[] = [];
  readonly #indexes = new Map<string, number>();

  indexOf(value: T): number {
    const key = JSON.stringify(value);
    const index = this.#indexes.get(key) ?? this.values.push(value) - 1;
    this.#indexes.set(key, index);
    return index;
  }
}

export function* packNodes(explanation: Explanation): Work<Explanation> {
  const verdicts = new Dictionary<Omit<ExplainedNode, 'name' | 'refusals'>>();
  const refusals = new Dictionary<ExplainedNode['refusals'][number]>();
  const [names, indexes]: [string[], number[][]] = [[], []];
  for (const { name, refusals: own, ...verdict } of explanation.nodes) {
    names.push(name);
    indexes.push([verdicts.indexOf(verdict), ...own.map((refusal) => refusals.indexOf(refusal))]);
    yield;
  }
  return {
    ...explanation,
    nodes: [],
    abridged: { names, indexes, verdicts: verdicts.values, refusals: refusals.values },
  };
}

export function unpackNodes({ abridged, ...explanation }: Explanation): Explanation {
  if (!abridged) return explanation;
  const nodes = abridged.names.flatMap((name, node) => {
    const [first = 0, ...others] = abridged.indexes[node] ?? [];
    const verdict = abridged.verdicts[first];
    return verdict ? { name, ...verdict, refusals: others.flatMap((index) => abridged.refusals[index] ?? []) } : [];
  });
  return { ...explanation, nodes };
}
