import { isActive, updatedPod, type PodRecord, type WorkloadRef } from '@bayplan/cluster';
import { byName, type Work } from '@bayplan/common';
import type { Actor } from '../core/actor';
import type { ApiServer } from '../core/api-server';
import { isDisruption, type SimulationEvent } from '../core/events';
import type { Ordering } from '../core/ordering';
import { extraPod, type Rollout } from '../objects/next-revision';
import { isReplacedByName, replacingOf } from '../objects/owners';
import { removalOrder } from '../objects/removal-order';
import { replacementFor } from '../objects/replacement';
import { unknownOwner } from '../objects/unchecked';

/**
 * Replaces a pod as soon as it begins to terminate. An unknown owner is taken to do the same, with a doubt.
 *
 * It replaces one for one, and does not count up to `replicas`: a workload that is short already is so for a reason.
 */
export class ReplicaSets implements Actor {
  readonly #toReplace: PodRecord[] = [];

  constructor(
    private readonly api: ApiServer,
    private readonly ordering: Ordering,
    private readonly isReplacedByRollout: (pod: PodRecord) => boolean,
  ) {}

  heard(event: SimulationEvent): void {
    if (!isDisruption(event)) return;
    const { pod } = event;
    const how = isReplacedByName(pod) ? 'by-name' : replacingOf(pod);
    if (isActive(pod) && (how === 'at-once' || how === 'unknown')) this.#toReplace.push(pod);
  }

  *create(): Work<boolean> {
    if (this.#toReplace.length === 0) return false;
    for (const pod of this.#toReplace.splice(0)) {
      const replacement = this.isReplacedByRollout(pod) ? undefined : replacementFor(this.api.view, pod);
      if (replacement) this.api.createPod(replacement, pod);
      if (replacement && replacingOf(pod) === 'unknown')
        this.api.announce({ type: 'unchecked', pod: replacement, what: unknownOwner(pod) });
      yield;
    }
    return true;
  }

  /** `isAlone` leaves the pods of the other revisions out of the count. */
  *scale(workload: WorkloadRef, revision: Rollout['revision'], replicas: number, isAlone = false): Work<void> {
    const { api } = this;
    const pods = [...api.view.podsOf(workload)].filter(
      (pod) => isActive(pod) && (!isAlone || pod.owner?.name === revision.owner.name),
    );
    const youngestFirst = this.ordering
      .shuffle(pods.sort(byName))
      .sort((a, b) => (b.createdAt ?? 0) - (a.createdAt ?? 0));
    const surplus =
      pods.length > replicas ? removalOrder(api.view, youngestFirst, pods).slice(0, pods.length - replicas) : [];
    for (const pod of surplus) {
      api.deletePod(pod, { type: 'deleted', by: 'scale-down' });
      yield;
    }
    for (let count = pods.length, refused = 0; count < replicas; count++) {
      const draft = extraPod(api.view, workload, revision);
      // A pod that is refused changes nothing, so the next would have the same name and UID.
      const name = refused > 0 ? `${draft.name}-${refused}` : draft.name;
      if (!api.createPod(updatedPod(draft, { name, uid: `${draft.uid}/${count}` }))) refused++;
      yield;
    }
  }
}
