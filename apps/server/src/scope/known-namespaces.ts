import { LRUCache } from 'lru-cache';
import { subjectOf } from '@bayplan/cluster';
import { MINUTE_MS } from '@bayplan/common';
import { DatabaseError } from '@bayplan/history';
import type { ObservedCluster } from '../clusters/observed-cluster';
import type { ClusterHistory } from '../history/cluster-history';

const MAX_OTHER_WORDS = 10_000;

/** Which words are, or have been, namespaces of one cluster. The history's index holds hashes, so it is asked by name. */
export class KnownNamespaces {
  readonly #names = new Set<string>();
  readonly #otherWords = new LRUCache<string, true>({ max: MAX_OTHER_WORDS, ttl: MINUTE_MS });

  constructor(
    cluster: ObservedCluster,
    private readonly history: ClusterHistory | undefined,
  ) {
    const note = ({ kind, namespace, name }: { kind: string; namespace: string; name: string }) =>
      void this.#names.add(kind === 'Namespace' ? name : namespace);
    cluster.observe({
      synced: () => {
        const { view } = cluster;
        for (const each of [view.list('Namespace'), view.list('Pod'), view.workloads()]) each.forEach(note);
      },
      changed: (change) => note(subjectOf(change)),
    });
  }

  /** Undefined where only the history can tell. */
  has(word: string): boolean | undefined {
    if (this.#names.has(word)) return true;
    return !this.history || this.#otherWords.has(word) ? false : undefined;
  }

  /** Those of the words that the history has as namespaces. While it cannot be read, any of them may be one. */
  async amongPast(words: readonly string[]): Promise<readonly string[]> {
    try {
      const known = (await this.history?.reader().knows(words.map((namespace) => ({ namespace })))) ?? [];
      for (const [i, word] of words.entries()) {
        if (known[i]) this.#names.add(word);
        else this.#otherWords.set(word, true);
      }
      return words.filter((_, i) => known[i]);
    } catch (error) {
      if (error instanceof DatabaseError) return words;
      throw error;
    }
  }
}
