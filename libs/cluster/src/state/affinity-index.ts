import { memoise } from '@bayplan/common';
import type { PodRecord } from '../kinds/pod';
import { affinityTermsOf, isFinished } from '../objects/pods';
import type { PodSpec } from '../parts/pod-spec';
import { BoundPods } from './bound-pods';
import { MultiIndex } from './multi-index';

const ANY_NAMESPACE = '*';

/** The pods of one namespace that share a spec with affinity or anti-affinity terms. It is the same object in every view. */
export interface AffinityGroup {
  readonly key: string;
  readonly namespace: string;
  readonly spec: PodSpec;
}

let lastId = 0;
const groupsWith = memoise((spec: PodSpec) =>
  affinityTermsOf(spec).length > 0 ? new Map<string, AffinityGroup>() : null,
);

function groupOf(pod: PodRecord | undefined): AffinityGroup | undefined {
  if (!pod?.node || !pod.spec.affinity || isFinished(pod)) return undefined;
  const { namespace, spec } = pod;
  const groups = groupsWith(spec);
  if (groups && !groups.has(namespace)) groups.set(namespace, { key: String(++lastId), namespace, spec });
  return groups?.get(namespace);
}

/** The namespaces whose pods the group may attract or repel. */
function reachOf({ namespace, spec }: AffinityGroup): Iterable<string> {
  const terms = affinityTermsOf(spec);
  if (terms.some((term) => term.namespaceSelector)) return [ANY_NAMESPACE];
  return new Set(terms.flatMap((term) => term.namespaces ?? '').map((name) => name || namespace));
}

/** Finds the bound pods that have a word on where others go. Placing one more replica changes only its own group. */
export class AffinityIndex {
  readonly #members: MultiIndex<PodRecord, BoundPods>;
  readonly #byReach: MultiIndex<AffinityGroup, readonly AffinityGroup[]>;

  constructor(origin?: AffinityIndex) {
    this.#members = new MultiIndex(origin && origin.#members);
    this.#byReach = new MultiIndex(origin && origin.#byReach);
  }

  replace(before: PodRecord | undefined, after: PodRecord | undefined): void {
    const [from, to] = [groupOf(before), groupOf(after)];
    if (from && this.#members.replace(from.key, before, from === to ? after : undefined, BoundPods.after) === 0) {
      for (const reach of reachOf(from)) this.#byReach.replace(reach, from, undefined);
    }
    if (to && to !== from && this.#members.replace(to.key, undefined, after, BoundPods.after) === 1) {
      for (const reach of reachOf(to)) this.#byReach.replace(reach, undefined, to);
    }
  }

  toward(namespace: string): (readonly AffinityGroup[])[] {
    const lists = [namespace, ANY_NAMESPACE].map((reach) => this.#byReach.summary(reach, (groups) => [...groups]));
    return lists.filter((groups) => groups !== undefined);
  }

  podsOf({ key }: AffinityGroup): BoundPods {
    return this.#members.summary(key, BoundPods.among, BoundPods.with) ?? BoundPods.NONE;
  }
}
