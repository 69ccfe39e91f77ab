import type { ClusterRecord, ClusterView } from '@bayplan/cluster';
import { EVERY_NAMESPACE } from '@bayplan/common';
import { unknownName } from '@bayplan/format';
import type { Problem } from '@bayplan/manifests';
import { asClause } from './admission';

const IN_EVERY_CLUSTER = ['default', 'kube-system', 'kube-public', 'kube-node-lease'];
const PATH = 'metadata.namespace';

/** The namespaces that a manifest's objects may be in: the cluster's, and those that it makes itself. */
export class Namespaces {
  readonly #known: ReadonlySet<string>;
  /** A file may have none of the Namespace objects, or only some. */
  readonly #areAll: boolean;

  constructor(
    private readonly view: ClusterView,
    manifest: readonly ClusterRecord[],
    original: ClusterView,
    private readonly visible = EVERY_NAMESPACE,
  ) {
    const made = manifest.filter(({ kind }) => kind === 'Namespace');
    this.#known = new Set([...IN_EVERY_CLUSTER, ...[...view.list('Namespace'), ...made].map(({ name }) => name)]);
    this.#areAll =
      original.count('Namespace') > 0 &&
      original.wasRead('Namespace') &&
      original.workloads().every(({ namespace }) => this.#known.has(namespace));
  }

  problemsWith(namespace: string): Problem[] {
    if (!namespace || !this.#areAll || this.#known.has(namespace)) return [];
    if (this.view.list('Pod', namespace).length > 0) return [];
    return [
      { path: PATH, message: asClause(unknownName('namespace', namespace, [...this.#known].filter(this.visible.has))) },
    ];
  }

  problemsOf({ kind, namespace, name }: ClusterRecord): Problem[] {
    const isEnding = this.view.get('Namespace', '', namespace)?.deletionAt !== undefined;
    return isEnding && !this.view.get(kind, namespace, name)
      ? [{ path: PATH, message: 'the namespace is being deleted' }]
      : this.problemsWith(namespace);
  }
}
