import { listAmong } from '@bayplan/analysis/inventory';
import { objectKey, type ClusterView } from '@bayplan/cluster';
import { entryOf, type NamespaceSet } from '@bayplan/common';
import { keysIn, type Strangers } from './anonymous-text';

/** A label with its value, an image with its tag or digest, or an API version. */
const NO_OBJECT = /^[^/]+\/(?:[^/]*[=@:<>]|v\d+(?:(?:alpha|beta)\d+)?$)/;

/** The caller's own words that have a slash: images, and the keys of labels, selectors, taints and resources. */
function vocabularyOf(view: ClusterView, visible: NamespaceSet): Set<string> {
  const pods = listAmong(view, 'Pod', visible);
  const keyed = new Set([...pods, ...view.nodes()].map(({ labels }) => labels));
  const words = new Set(['count/pods', 'affinity/selector', 'affinity/anti-affinity']);
  for (const labels of keyed) for (const key of Object.keys(labels)) words.add(key);
  for (const { taints, allocatable } of view.nodes())
    for (const key of [...taints.map((taint) => taint.key), ...Object.keys(allocatable)]) words.add(key);
  for (const spec of new Set(pods.map((pod) => pod.spec)))
    for (const key of keysIn(JSON.stringify(spec))) words.add(key);
  return words;
}

/**
 * What is in `asked` is the caller's own text. It is left alone, or an echo of it would show which namespaces exist.
 * Use the result for one answer only, since it remembers what it has looked up.
 */
export function strangersTo(
  visible: NamespaceSet,
  view: ClusterView,
  isNamespace: (word: string) => boolean,
  asked: string,
): Strangers {
  const kinds = new Map<string, string>();
  let echoes: Set<string> | undefined;
  let workloads: Set<string> | undefined;
  let vocabulary: Set<string> | undefined;
  const isHidden = (word: string) => !visible.has(word) && isNamespace(word);

  function kindOf(key: string): string {
    const [namespace = '', name = '', ofWorkload] = key.split('/');
    if (!isHidden(namespace) || (echoes ??= keysIn(asked)).has(key)) return '';
    if (view.get('Pod', namespace, name)) return 'pod';
    if ((workloads ??= new Set(view.workloads().map(objectKey))).has(key)) return 'workload';
    if (NO_OBJECT.test(key) || (vocabulary ??= vocabularyOf(view, visible)).has(key)) return '';
    return ofWorkload === undefined ? 'pod' : 'workload';
  }

  return { hasNamespace: isHidden, kindOf: (key) => entryOf(kinds, key, () => kindOf(key)) || undefined };
}
