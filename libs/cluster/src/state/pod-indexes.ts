import type { PodRecord } from '../kinds/pod';
import { isFinished } from '../objects/pods';
import type { LabelSelector } from '../values/types';
import { AffinityIndex } from './affinity-index';
import type { BoundPods } from './bound-pods';
import { LabelIndex } from './label-index';
import { MultiIndex } from './multi-index';
import { loadOf, updateLoad, type NodeLoad } from './node-load';
import type { Siblings } from './workloads';

const PENDING = '';
const NOMINATED = '/nominated';
const UNREADY = '/unready';
const EMPTY_LOAD = loadOf([]);

const placeOf = (pod: PodRecord) => pod.node ?? (isFinished(pod) ? undefined : PENDING);
const nominationOf = (pod: PodRecord) => (pod.nominatedNode && placeOf(pod) === PENDING ? NOMINATED : undefined);
const unreadinessOf = (pod: PodRecord) => (pod.unreadySince === undefined ? undefined : UNREADY);

/** The indexes that depend on nothing but the pod itself. */
export class PodIndexes {
  readonly #byNode: MultiIndex<PodRecord, NodeLoad>;
  readonly #byLabel: LabelIndex;
  readonly byAffinity: AffinityIndex;

  constructor(origin?: PodIndexes) {
    this.#byNode = new MultiIndex(origin && origin.#byNode);
    this.#byLabel = new LabelIndex(origin && origin.#byLabel);
    this.byAffinity = new AffinityIndex(origin?.byAffinity);
  }

  replace(before: PodRecord | undefined, after: PodRecord | undefined): void {
    this.#byLabel.replace(before, after);
    this.#byNode.move(before, after, placeOf, updateLoad);
    this.#replaceInOthers(before, after);
  }

  addSiblings(pods: Siblings): void {
    this.#byLabel.addSiblings(pods);
    for (const pod of pods) {
      const place = placeOf(pod);
      if (place !== undefined) this.#byNode.add(place, [pod]);
      this.#replaceInOthers(undefined, pod);
    }
  }

  /** The indexes that only some pods are in. */
  #replaceInOthers(before: PodRecord | undefined, after: PodRecord | undefined): void {
    this.#byNode.move(before, after, nominationOf);
    this.#byNode.move(before, after, unreadinessOf);
    this.byAffinity.replace(before, after);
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

  unready(): ReadonlySet<PodRecord> {
    return this.#byNode.get(UNREADY);
  }

  load(nodeName: string): NodeLoad {
    return this.#byNode.summary(nodeName, loadOf) ?? EMPTY_LOAD;
  }

  matching(namespace: string, selector: LabelSelector): PodRecord[] {
    return this.#byLabel.matching(namespace, selector);
  }

  boundMatching(namespace: string, selector: LabelSelector): BoundPods[] {
    return this.#byLabel.boundMatching(namespace, selector);
  }
}
