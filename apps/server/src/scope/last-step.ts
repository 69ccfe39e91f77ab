import { Injectable } from '@nestjs/common';
import type { Reach } from '../access/reach';
import { Clusters } from '../clusters/clusters';
import type { ObservedCluster } from '../clusters/observed-cluster';
import { Histories } from '../history/histories';
import { Anonymiser } from './anonymous-answer';
import { KnownNamespaces } from './known-namespaces';
import { strangersTo } from './strangers';

/** Everything that a limited caller is told passes through here last. */
@Injectable()
export class LastStep {
  readonly #known: ReadonlyMap<ObservedCluster, KnownNamespaces>;

  constructor({ all }: Clusters, histories: Histories) {
    this.#known = new Map(all.map((cluster) => [cluster, new KnownNamespaces(cluster, histories.of(cluster))]));
  }

  /** `asked` is the text of the request. */
  async anonymous<T>(reach: Reach, value: T, asked: string): Promise<T> {
    const known = this.#known.get(reach.cluster);
    const open = new Set<string>();
    const first = this.#pass(reach, value, asked, (word) => known?.has(word) ?? !open.add(word));
    const past = open.size > 0 ? new Set(await known?.amongPast([...open])) : open;
    return past.size === 0 ? first : this.#pass(reach, value, asked, (word) => known?.has(word) ?? past.has(word));
  }

  /** For what cannot wait for the history. A word that may be a namespace is taken for one. */
  anonymousNow<T>(reach: Reach, value: T): T {
    return this.#pass(reach, value, '', (word) => this.#known.get(reach.cluster)?.has(word) ?? true);
  }

  #pass<T>({ cluster, visible }: Reach, value: T, asked: string, isNamespace: (word: string) => boolean): T {
    return new Anonymiser(visible, strangersTo(visible, cluster.view, isNamespace, asked)).of(value);
  }
}
