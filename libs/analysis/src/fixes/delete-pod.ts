import { classOf, isActive, labelOf, type ClusterView, type NodeRecord, type PodRecord } from '@bayplan/cluster';
import { groupBy, type Work } from '@bayplan/common';
import { type Fit } from '@bayplan/scheduler';
import {
  evictionOf,
  isHealthy,
  isStatefulPod,
  QUICK_EXIT_ORDERING,
  USUAL_ORDERING,
  type Ordering,
} from '@bayplan/simulator';
import { changeOf, protectionOf } from '../edits';
import { BY_NODE, BY_ZONE, placementRulesOf } from '../spread';
import { FixSubject, tryChange, withAfterwards, type PolicyMaker, type Success } from '../trials';
import type { Proposal } from './proposal';

const MAX_PODS_TRIED = 6;
const MAX_KINDS_OF_NODE = 24;

/** One of each kind that could be replaced differently, those that cost least to delete first. */
function deletablePods({ view, finding, facts, workload }: FixSubject): PodRecord[] {
  const named = (finding?.evidence.pods ?? []).flatMap((name) => view.get('Pod', workload.namespace, name) ?? []);
  const ready = facts.placement.replicas.filter((replica) => isHealthy(view, replica));
  const cheapestFirst = named
    .filter((pod) => isActive(pod) && pod.node !== undefined && ready.some((other) => other !== pod))
    // A StatefulSet's first member is the likeliest to lead the others.
    .reverse()
    .sort(
      (a, b) =>
        Number(a.ready) - Number(b.ready) ||
        Number(Boolean(protectionOf(a))) - Number(Boolean(protectionOf(b))) ||
        view.podsOn(b.node ?? '').size - view.podsOn(a.node ?? '').size,
    );
  const kinds = groupBy(cheapestFirst, ({ node, owner, spec, ready }) =>
    [node, owner?.name, ready, spec.claims].join(),
  );
  return [...kinds.values()]
    .flatMap((pods) => pods.slice(0, 1))
    .slice(0, MAX_PODS_TRIED)
    .filter((pod) => evictionOf(view, pod).outcome === 'allowed');
}

/** Nodes whose domains hold the same numbers of replicas are as good as one another, so one stands for all. */
function representatives(
  { facts, context, workload }: FixSubject,
  view: ClusterView,
  nodes: readonly NodeRecord[],
): NodeRecord[] {
  const rules = facts.placement.revision ? placementRulesOf(facts.placement.revision) : [];
  const keys = new Set([
    BY_NODE.key,
    BY_ZONE.key,
    ...context.settings.failureDomains,
    ...rules.map((rule) => rule.topologyKey),
  ]);
  const holders = [...view.podsOf(workload)].filter(isActive).flatMap((pod) => view.node(pod.node ?? '') ?? []);
  const tallies = [...keys].map((key) => ({ key, held: groupBy(holders, ({ labels }) => labelOf(labels, key)) }));
  const kindOf = (node: NodeRecord) => {
    const counts = tallies.map(({ key, held }) => {
      const domain = labelOf(node.labels, key);
      return domain === undefined ? 'none' : (held.get(domain)?.length ?? 0);
    });
    return [classOf(node), node.ready, holders.includes(node), ...counts].join();
  };
  return [...groupBy(nodes, kindOf).values()].flatMap((alike) => alike.slice(0, 1));
}

/** The replacement goes to the node that `choose` names. Its victims' replacements are placed as usual. */
const steered =
  (subject: FixSubject, ordering: Ordering, choose: (fit: Fit) => readonly string[]): PolicyMaker =>
  (state) => ({
    ordering,
    candidates: (fit, pod) => (subject.owns(pod, state) ? choose(fit) : fit.best({ sample: true })),
  });

/** The nodes that the replacement might get, each with a timing in which it ties for the best score. */
function* possibleNodes(subject: FixSubject, pod: PodRecord): Work<Map<NodeRecord, Ordering> | undefined> {
  // A ReplicaSet does not wait: the old pod may still hold its room, and attract or repel the new one.
  const orderings = isStatefulPod(pod) ? [QUICK_EXIT_ORDERING] : [QUICK_EXIT_ORDERING, USUAL_ORDERING];
  const reachedBy = new Map<NodeRecord, Ordering>();
  for (const ordering of orderings) {
    let tied: readonly string[] = [];
    const policy = steered(subject, ordering, (fit) => (tied = fit.best()));
    yield* subject.simulate(subject.view, [[{ type: 'delete-pods', pods: [pod] }]], policy);
    if (tied.length === 0) return undefined;
    for (const node of tied.flatMap((name) => subject.view.node(name) ?? []))
      if (!reachedBy.has(node)) reachedBy.set(node, ordering);
  }
  return reachedBy;
}

/** One placement is cheap, so every node that it might get is tried, and not a sample of orderings. */
function* tryDeleting(subject: FixSubject, pod: PodRecord): Work<Success | undefined> {
  const reachedBy = yield* possibleNodes(subject, pod);
  if (!reachedBy) return undefined;
  const gone = subject.view.fork();
  gone.remove(pod);
  const nodes = representatives(subject, gone, [...reachedBy.keys()]);
  if (nodes.length > MAX_KINDS_OF_NODE) return undefined;
  const orderings = nodes.map((node) =>
    steered(subject, reachedBy.get(node) ?? USUAL_ORDERING, (fit) =>
      fit.admits(node.name) ? [node.name] : fit.best(),
    ),
  );
  const trial = yield* tryChange(subject, changeOf(subject, [{ type: 'delete-pods', pods: [pod] }]), { orderings });
  return trial.outcome === 'works'
    ? { ...trial, nodes: [...reachedBy.keys()].map(({ name }) => name).sort() }
    : undefined;
}

export function* deletePod(subject: FixSubject): Work<Proposal[]> {
  if (subject.context.only === 'patches') return [];
  let best: Success | undefined;
  for (const pod of deletablePods(subject)) {
    const success = yield* tryDeleting(subject, pod);
    if (success && (!best || success.worst.extent < best.worst.extent)) best = success;
    if (best?.worst.result === 'mended') break;
    yield;
  }
  return best ? [{ type: 'checked', success: yield* withAfterwards(subject, best) }] : [];
}
