import {
  attributeRemoval,
  hasSiblings,
  isController,
  isDaemonPod,
  isTestimony,
  motiveOf,
  nodeEvidenceOf,
  removedBy,
  workloadKey,
  type Attribution,
  type ClusterView,
  type PlacementEvent,
  type PodRecord,
  type PodRemoval,
  type RemovalEvidence,
  type Transition,
} from '@bayplan/cluster';
import { MINUTE_MS, sameContent } from '@bayplan/common';
import { LRUCache } from 'lru-cache';
import type { RemovalNotes } from '../events/entry';

/** An Event about a removal may come this long after it. */
export const TESTIMONY_WINDOW_MS = MINUTE_MS;
/** Each kind has its own watch, so a change can be heard of after the removal that it led to. */
const REORDERING_MS = 3000;
const MAX_REMEMBERED = 10_000;

/** A removal that later evidence may still bear on. */
interface Unsettled {
  readonly pod: PodRecord;
  readonly workload: string | undefined;
  /** The node or the controller whose next change could tell more. */
  readonly awaits: string;
  evidence: RemovalEvidence;
  attribution: Attribution;
}

/** Its node, once that has been heard of, may say who or why. */
const isUnexplained = ({ actor, reason, detail }: Attribution) =>
  !reason && !detail && (actor === 'eviction' || actor === 'karpenter');

/** That its controller had no motive is true only until the controller's own change is heard of. */
const isFinal = (attribution: Attribution) =>
  attribution.certain && attribution.actor !== 'deleted' && !isUnexplained(attribution);

const nodeKey = (name: string | undefined) => `Node/${name}`;
const ownerKey = (namespace: string, owner: PodRecord['owner']) => `${namespace}/${owner?.kind}/${owner?.name}`;

/** Attributes each removal as it is seen, and again when evidence comes late. */
export class RemovalWatch {
  readonly #view: ClusterView;
  /** By UID, oldest first. */
  readonly #unsettled = new Map<string, Unsettled>();
  readonly #awaiting = new Map<string, Set<Unsettled>>();
  /** By a pod's UID, or a node's key. */
  readonly #testimony = new LRUCache<string, PlacementEvent[]>({ max: MAX_REMEMBERED });
  /** The pods that were left on a node are cleared away a minute or so after it. */
  readonly #goneNodes = new LRUCache<string, Pick<RemovalEvidence, 'node' | 'claim'>>({ max: MAX_REMEMBERED });
  /** Finding the oldest is slow: a Map steps over the places of all that were deleted before it. */
  #nextSettlesAt = 0;
  #onSettled: ((attribution: Attribution) => void) | undefined;

  constructor(view: ClusterView) {
    this.#view = view;
  }

  /** Called once for each removal, when its attribution can no longer change. */
  onSettled(listener: (attribution: Attribution) => void): void {
    this.#onSettled = listener;
  }

  /** The view must have the change already. Of one that is inferred, the view no longer shows the circumstances. */
  changed(change: Transition, time: number, inferred: boolean): RemovalNotes | undefined {
    const { before, after } = change;
    this.settle(time);
    if (before?.kind === 'Node' && !after) this.#goneNodes.set(before.name, nodeEvidenceOf(this.#view, before));
    if (inferred) return undefined;
    const pod = removedBy(change, false);
    if (pod) return { removal: this.#attribute(pod, time) };
    return this.#awaiting.size > 0 ? this.#reconsider(change, time) : undefined;
  }

  event(event: PlacementEvent, time: number): RemovalNotes | undefined {
    if (!isTestimony(event)) return undefined;
    this.settle(time);
    const { kind, name, uid = '' } = event.about;
    const key = kind === 'Node' ? nodeKey(name) : uid;
    const others = this.#testimony.get(key)?.filter(({ reason }) => reason !== event.reason) ?? [];
    this.#testimony.set(key, [...others, event]);
    const removal = this.#unsettled.get(key);
    return this.#revise(removal ? [removal] : [], ({ pod }) => ({ events: this.#eventsOf(pod) }));
  }

  settle(now: number): void {
    if (now < this.#nextSettlesAt) return;
    for (const removal of this.#unsettled.values()) {
      this.#nextSettlesAt = removal.evidence.time + TESTIMONY_WINDOW_MS;
      if (now < this.#nextSettlesAt) return;
      this.#close(removal);
    }
  }

  #close(removal: Unsettled): void {
    const { pod, awaits, attribution } = removal;
    this.#unsettled.delete(pod.uid);
    const alike = this.#awaiting.get(awaits);
    if (alike?.delete(removal) && alike.size === 0) this.#awaiting.delete(awaits);
    this.#onSettled?.(attribution);
  }

  #eventsOf({ uid, node }: PodRecord): PlacementEvent[] {
    return [uid, nodeKey(node)].flatMap((key) => this.#testimony.get(key) ?? []);
  }

  #attribute(pod: PodRecord, time: number): Attribution {
    const [view, { disruption, node: name = '' }] = [this.#view, pod];
    const node = view.node(name);
    const evidence: RemovalEvidence = {
      time,
      disruption,
      ...(node ? nodeEvidenceOf(view, node) : this.#goneNodes.get(name)),
      motive: disruption ? undefined : motiveOf(view, pod),
      events: this.#eventsOf(pod),
    };
    const attribution = attributeRemoval(evidence);
    if (isFinal(attribution)) {
      this.#onSettled?.(attribution);
      return attribution;
    }
    const awaits = attribution.actor === 'deleted' ? ownerKey(pod.namespace, pod.owner) : nodeKey(name);
    const workload = view.workloadOf(pod);
    const removal = { pod, workload: workload && workloadKey(workload), awaits, evidence, attribution };
    this.#unsettled.set(pod.uid, removal);
    this.#awaiting.set(awaits, (this.#awaiting.get(awaits) ?? new Set<Unsettled>()).add(removal));
    return attribution;
  }

  #reconsider({ before, after }: Transition, time: number): RemovalNotes | undefined {
    const view = this.#view;
    const awaiting = (key: string, withinMs = REORDERING_MS) =>
      [...(this.#awaiting.get(key) ?? [])].filter(({ evidence }) => time - evidence.time <= withinMs);
    const withMotive = ({ pod }: Unsettled) => ({ motive: motiveOf(view, pod) });
    if (after?.kind === 'Node') {
      const unexplained = awaiting(nodeKey(after.name)).filter(({ attribution }) => isUnexplained(attribution));
      return this.#revise(unexplained, () => nodeEvidenceOf(view, after));
    }
    if (after?.kind === 'Pod' && !before && isDaemonPod(after)) {
      const all = awaiting(ownerKey(after.namespace, after.owner), TESTIMONY_WINDOW_MS);
      const isOutdated = ({ pod, evidence }: Unsettled) =>
        !evidence.motive && pod.labels['pod-template-generation'] !== after.labels['pod-template-generation'];
      return this.#revise(all.filter(isOutdated), withMotive);
    }
    if (!before || !isController(before)) return undefined;
    // A pod that has been replaced was still wanted when it went.
    const unreplaced = awaiting(ownerKey(before.namespace, before)).filter(
      ({ pod }) => !hasSiblings(view, pod, before.replicas ?? Infinity),
    );
    return this.#revise(unreplaced, withMotive);
  }

  #revise(removals: Unsettled[], learn: (removal: Unsettled) => Partial<RemovalEvidence>): RemovalNotes | undefined {
    const revised = removals.flatMap((removal): PodRemoval[] => {
      removal.evidence = { ...removal.evidence, ...learn(removal) };
      const attribution = attributeRemoval(removal.evidence);
      if (sameContent(attribution, removal.attribution)) return [];
      removal.attribution = attribution;
      if (isFinal(attribution)) this.#close(removal);
      const { pod, workload, evidence } = removal;
      const { namespace, name, uid, node } = pod;
      return [{ ...attribution, time: evidence.time, inferred: false, pod: { namespace, name, uid }, workload, node }];
    });
    return revised.length > 0 ? { revised } : undefined;
  }
}
