import { Injectable } from '@nestjs/common';
import { runInSlices } from '@bayplan/slices';
import { Clusters } from '../clusters/clusters';
import type { ObservedCluster } from '../clusters/observed-cluster';
import type { Read } from '../clusters/read';
import { Histories } from '../history/histories';
import { Anonymiser } from './anonymous-answer';
import { KnownNamespaces } from './known-namespaces';
import { strangersTo } from './strangers';

const anonymiserFor = ({ cluster, caller, visible }: Read, asked: string, isNamespace: (word: string) => boolean) =>
  new Anonymiser(visible, strangersTo(visible, cluster.view, isNamespace, asked), caller.name);

/** Everything that a limited caller is told passes through here last. */
@Injectable()
export class LastStep {
  readonly #known: ReadonlyMap<ObservedCluster, KnownNamespaces>;

  constructor({ all }: Clusters, histories: Histories) {
    this.#known = new Map(all.map((cluster) => [cluster, new KnownNamespaces(cluster, histories.of(cluster))]));
  }

  /** `asked` is the text of the request. A second pass is needed only where the history knows of another namespace. */
  async anonymous<T extends object>(read: Read, value: T, asked: string): Promise<T> {
    const known = this.#known.get(read.cluster);
    const pass = (isPast: (word: string) => boolean) =>
      runInSlices(anonymiserFor(read, asked, (word) => known?.has(word) ?? isPast(word)).inSteps(value), read.signal);
    const doubtful = new Set<string>();
    const first = await pass((word) => {
      doubtful.add(word);
      return false;
    });
    const past = new Set(doubtful.size > 0 ? await known?.amongPast([...doubtful]) : []);
    return past.size === 0 ? first : pass((word) => past.has(word));
  }

  /** For what cannot wait for the history. A word that may be a namespace is taken for one. */
  anonymousNow<T>(read: Read, value: T): T {
    return anonymiserFor(read, '', (word) => this.#known.get(read.cluster)?.has(word) ?? true).of(value);
  }
}
