import { memoise, sumOf } from '@bayplan/common';
import type { PodRecord } from '../kinds/pod';
import { matchesSelector } from '../values/selectors';
import type { Labels, LabelSelector } from '../values/types';
import { BoundPods } from './bound-pods';
import { MultiIndex } from './multi-index';
import type { Siblings } from './workloads';

let lastId = 0;
/** With the key that was last asked for, which then need not be joined and hashed for each sibling. */
const groupsWith = memoise((_labels: Labels) => ({ id: ++lastId, namespace: '', key: '' }));

function groupKey(namespace: string, labels: Labels): string {
  const last = groupsWith(labels);
  if (!last.key || last.namespace !== namespace)
    [last.namespace, last.key] = [namespace, [last.id, namespace].join('/')];
  return last.key;
}

const labelKey = (namespace: string, key: string, value: string) => `${namespace}/${key}=${value}`;

/** Finds pods by label. Siblings share one `labels` object, so a change is one write however many labels a pod has. */
export class LabelIndex {
  readonly #groups: MultiIndex<PodRecord, BoundPods>;
  /** Each group's labels, under its namespace and under each label. */
  readonly #labelSets: MultiIndex<Labels>;

  constructor(origin?: LabelIndex) {
    this.#groups = new MultiIndex(origin && origin.#groups);
    this.#labelSets = new MultiIndex(origin && origin.#labelSets);
  }

  /** Both are of one namespace. */
  replace(before: PodRecord | undefined, after: PodRecord | undefined): void {
    if (after && before?.labels === after.labels) {
      this.#replaceIn(after, before, after);
      return;
    }
    if (before && this.#replaceIn(before, before, undefined) === 0) this.#file(before, before.labels, undefined);
    if (after && this.#replaceIn(after, undefined, after) === 1) this.#file(after, undefined, after.labels);
  }

  /** New pods with the same namespace and `labels`. */
  addSiblings(pods: Siblings): void {
    const [first] = pods;
    const size = this.#groups.add(groupKey(first.namespace, first.labels), pods);
    if (size === pods.length) this.#file(first, undefined, first.labels);
  }

  matching(namespace: string, selector: LabelSelector): PodRecord[] {
    const pods: PodRecord[] = [];
    for (const key of this.#groupsMatching(namespace, selector))
      for (const pod of this.#groups.get(key)) pods.push(pod);
    return pods;
  }

  boundMatching(namespace: string, selector: LabelSelector): BoundPods[] {
    return this.#groupsMatching(namespace, selector)
      .map((key) => this.#groups.summary(key, BoundPods.among, BoundPods.with))
      .filter((pods) => pods !== undefined);
  }

  #groupsMatching(namespace: string, selector: LabelSelector): string[] {
    const keys: string[] = [];
    for (const key of this.#narrowestKeys(namespace, selector)) {
      for (const labels of this.#labelSets.get(key)) {
        if (matchesSelector(selector, labels)) keys.push(groupKey(namespace, labels));
      }
    }
    return keys;
  }

  #replaceIn({ namespace, labels }: PodRecord, before: PodRecord | undefined, after: PodRecord | undefined): number {
    return this.#groups.replace(groupKey(namespace, labels), before, after, BoundPods.after);
  }

  #file({ namespace, labels }: PodRecord, before: Labels | undefined, after: Labels | undefined): void {
    this.#labelSets.replace(namespace, before, after);
    for (const [key, value] of Object.entries(labels)) {
      this.#labelSets.replace(labelKey(namespace, key, value), before, after);
    }
  }

  /** The keys of the fewest groups that hold all of a selector's matches. */
  #narrowestKeys(namespace: string, { matchLabels = {}, matchExpressions = [] }: LabelSelector): string[] {
    const choices = Object.entries(matchLabels).map(([key, value]) => [labelKey(namespace, key, value)]);
    for (const { key, operator, values } of matchExpressions) {
      if (operator === 'In') choices.push(Array.from(new Set(values), (value) => labelKey(namespace, key, value)));
    }
    if (choices.length < 2) return choices[0] ?? [namespace];
    const size = (keys: string[]) => sumOf(keys, (key) => this.#labelSets.count(key));
    const sizes = choices.map(size);
    return choices[sizes.indexOf(Math.min(...sizes))] ?? [];
  }
}
