import {
  controllerOf,
  isActive,
  share,
  type ClusterState,
  type NodeRecord,
  type PodRecord,
  type Work,
} from '@bayplan/cluster';
import { orderingAt, restartOf, rollOut, rolloutOf, type Rollout } from '../rollout';
import { BY_NODE, byLabel } from '../spread';
import type { Case } from './case';
import type { Draft } from './draft';
import { judgeOutcome, worseOf, type Judgement } from './judgement';

/** A rollout's simulation grows with the square of the replicas. */
const MOST_REPLICAS = 200;
const MOST_ORDERINGS = 24;
const FEWEST_ORDERINGS = 2;
/** Leaves most of a case's placements to the other candidates. */
const SHARE_OF_PLACEMENTS = 1 / 10;

export type Trial =
  | { readonly outcome: 'hangs' | 'no-better' }
  | { readonly outcome: 'works'; readonly worst: Judgement; readonly orderings: number; readonly fewestReady: number };

const sizeOf = ({ facts }: Case) => Math.max(1, facts.desiredReplicas ?? facts.pods.length);

export const isTooLarge = (subject: Case): boolean => sizeOf(subject) > MOST_REPLICAS;

/** A StatefulSet that starts its pods in order waits for a Pending one for ever, whatever its template says by then. */
export const stuckPods = ({ facts: { controller, refused } }: Case): PodRecord[] =>
  controller?.kind === 'StatefulSet' && !controller.parallelPodManagement ? refused : [];

export function beginRollout(subject: Case, state: ClusterState, { spec, strategy, replicas }: Draft): Rollout {
  const { controller, placement } = subject.facts;
  const template = { labels: (controller?.template ?? placement.revision)?.labels ?? {}, spec: share(spec) };
  if (!controller) return restartOf(state, subject.workload, template);
  for (const pod of stuckPods(subject)) state.remove(pod);
  return rolloutOf(state, { ...controller, template, strategy, replicas });
}

/** How many of the new pods would share the node's domain, and then the node itself. */
function crowdingAt({ finding, workload }: Case, state: ClusterState, rollout: Rollout): (node: NodeRecord) => number {
  const topology = byLabel(finding.evidence.crowding?.topologyKey ?? BY_NODE.key);
  let counts = new Map<string | NodeRecord | undefined, number>();
  let countedAt = -1;
  return (node) => {
    if (countedAt !== state.revision) {
      [counts, countedAt] = [new Map(), state.revision];
      for (const pod of state.podsOf(workload)) {
        const holder = isActive(pod) && rollout.isNew(pod) ? state.node(pod.node ?? '') : undefined;
        if (holder) for (const key of [holder, topology.domainOf(holder)]) counts.set(key, (counts.get(key) ?? 0) + 1);
      }
    }
    return (counts.get(topology.domainOf(node)) ?? 0) * MOST_REPLICAS + (counts.get(node) ?? 0);
  };
}

/** Plays each of `stages` in turn, in many orderings, and stops at the first that goes wrong. */
export function* tryRollouts(
  subject: Case,
  stages: readonly ((state: ClusterState) => Rollout)[],
  base = subject.view,
): Work<Trial> {
  const affordable = Math.floor((subject.mostPlacements * SHARE_OF_PLACEMENTS) / (sizeOf(subject) * stages.length));
  const orderings = Math.max(FEWEST_ORDERINGS, Math.min(MOST_ORDERINGS, affordable));
  let worst: Judgement | undefined;
  let fewestReady = Infinity;
  for (let index = 0; index < orderings; index++) {
    const state = base.fork();
    for (const begin of stages) {
      const rollout = begin(state);
      const ordering = orderingAt(index, crowdingAt(subject, state, rollout));
      const result = yield* rollOut(state, rollout, subject.land, ordering);
      if (!result.finished) return { outcome: 'hangs' };
      fewestReady = Math.min(fewestReady, result.fewestReady);
    }
    const judgement = judgeOutcome(subject, state);
    if (judgement.result === 'no-better') return { outcome: 'no-better' };
    worst = worseOf(worst, judgement);
  }
  return worst ? { outcome: 'works', worst, orderings, fewestReady } : { outcome: 'no-better' };
}

/** `kubectl rollout restart`. */
export function beginRestart({ workload, facts }: Case, state: ClusterState): Rollout {
  const template = controllerOf(state, workload)?.template ?? facts.placement.revision;
  if (!template) throw new Error(`${workload.name} has no template to restart`);
  return restartOf(state, workload, template);
}
