import { memoise, sumOf } from '../collections';
import { affinityTermsOf, isFinished } from '../pods';
import type { Labels, LabelSelector } from '../records/common';
import type { PodRecord, PodSpec } from '../records/pod';
import { MultiIndex } from './multi-index';
import { loadOf, type NodeLoad } from './node-load';

const PENDING = '';
const NOMINATED = '/nominated';
const OWN_NAMESPACE = '';
const ANY_NAMESPACE = '*';
const EMPTY_LOAD = loadOf([]);

const labelKey = (namespace: string, key: string, value: string) => `${namespace}/${key}=${value}`;

let last: { namespace: string; labels: Labels; keys: readonly string[] } | undefined;

/** Siblings come in runs, and a key that was used before needs no hashing again. */
function labelKeysOf({ namespace, labels }: PodRecord): readonly string[] {
  if (last?.labels !== labels || last.namespace !== namespace) {
    last = { namespace, labels, keys: Object.entries(labels).map(([key, value]) => labelKey(namespace, key, value)) };
  }
  return last.keys;
}

/** The namespaces whose pods a spec's affinity terms may cover. */
const affinityReach = memoise((spec: PodSpec): readonly string[] => {
  const terms = affinityTermsOf(spec);
  if (terms.some((term) => term.namespaceSelector)) return [ANY_NAMESPACE];
  return [...new Set(terms.flatMap((term) => term.namespaces ?? OWN_NAMESPACE))];
});

/** The indexes that depend on nothing but the pod itself. */
export class PodIndexes {
  readonly #byNode: MultiIndex<PodRecord, NodeLoad>;
  readonly #byLabel: MultiIndex<PodRecord>;
  readonly #byAffinityReach: MultiIndex<PodRecord, readonly PodRecord[]>;

  constructor(origin?: PodIndexes) {
    this.#byNode = new MultiIndex(origin && origin.#byNode);
    this.#byLabel = new MultiIndex(origin && origin.#byLabel);
    this.#byAffinityReach = new MultiIndex(origin && origin.#byAffinityReach);
  }

  update(pod: PodRecord, present: boolean): void {
    const { namespace, node } = pod;
    const active = !isFinished(pod);
    if (node || active) this.#byNode.update(node ?? PENDING, pod, present);
    if (!node && active && pod.nominatedNode) this.#byNode.update(NOMINATED, pod, present);
    for (const key of labelKeysOf(pod)) this.#byLabel.update(key, pod, present);
    if (!node || !active || !pod.spec.affinity) return;
    for (const reach of new Set(affinityReach(pod.spec).map((name) => name || namespace))) {
      this.#byAffinityReach.update(reach, pod, present);
    }
  }

  on(nodeName: string): ReadonlySet<PodRecord> {
    return this.#byNode.get(nodeName);
  }

  pending(): ReadonlySet<PodRecord> {
    return this.#byNode.get(PENDING);
  }

  nominated(): ReadonlySet<PodRecord> {
    return this.#byNode.get(NOMINATED);
  }

  load(nodeName: string): NodeLoad {
    return this.#byNode.summary(nodeName, loadOf) ?? EMPTY_LOAD;
  }

  withAffinityToward(namespace: string): (readonly PodRecord[])[] {
    const lists = [namespace, ANY_NAMESPACE].map((reach) => this.#byAffinityReach.summary(reach, (pods) => [...pods]));
    return lists.filter((pods) => pods !== undefined);
  }

  /** The fewest pods that hold all of a selector's matches; undefined where it names no label value. */
  candidates(namespace: string, { matchLabels = {}, matchExpressions = [] }: LabelSelector): PodRecord[] | undefined {
    const choices = [
      ...Object.entries(matchLabels).map(([key, value]) => ({ key, values: [value] })),
      ...matchExpressions.filter(({ operator }) => operator === 'In'),
    ].map(({ key, values }) => [...new Set(values)].map((value) => labelKey(namespace, key, value)));
    const size = (keys: string[]) => sumOf(keys, (key) => this.#byLabel.count(key));
    const [fewest] = choices.sort((a, b) => size(a) - size(b));
    if (!fewest) return undefined;
    const pods: PodRecord[] = [];
    for (const key of fewest) for (const pod of this.#byLabel.get(key)) pods.push(pod);
    return pods;
  }
}
