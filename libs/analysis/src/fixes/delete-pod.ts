import {
  classOf,
  groupBy,
  isActive,
  labelOf,
  runningOn,
  sumOf,
  type ClusterView,
  type NodeRecord,
  type PodRecord,
  type Work,
} from '@bayplan/cluster';
import { placementRulesOf } from '../findings/placement-rules';
import { evictionOf, isHealthy, isStatefulPod, replacementFor } from '../disruption';
import { landerFor, terminating } from '../rollout';
import { BY_NODE, BY_ZONE } from '../spread';
import { unhealthyPredecessor } from '../simulation';
import type { Case, Proposal } from './case';
import {
  describePlacement,
  describeResult,
  describeSideEffects,
  judgeOutcome,
  oneOf,
  worseOf,
  extentOf,
  type Judgement,
} from './judgement';
import { schedulerWarnings } from './warnings';

const MOST_PODS_TRIED = 6;
const MOST_KINDS_OF_NODE = 24;

interface Deletion {
  readonly pod: PodRecord;
  readonly nodes: readonly string[];
  readonly worst: Judgement;
}

/** One of each kind that could be replaced differently, those that cost least to delete first. */
function deletablePods({ view, finding, facts, workload }: Case): PodRecord[] {
  const named = (finding.evidence.pods ?? []).flatMap((name) => view.get('Pod', workload.namespace, name) ?? []);
  const ready = facts.placement.replicas.filter((replica) => isHealthy(view, replica));
  const cheapestFirst = named
    .filter((pod) => isActive(pod) && pod.node !== undefined && ready.some((other) => other !== pod))
    // A StatefulSet's first member is the likeliest to lead the others.
    .reverse()
    .sort(
      (a, b) => Number(a.ready) - Number(b.ready) || view.podsOn(b.node ?? '').size - view.podsOn(a.node ?? '').size,
    );
  const kinds = groupBy(cheapestFirst, ({ node, owner, spec, ready }) =>
    [node, owner?.name, ready, spec.claims].join(),
  );
  return [...kinds.values()]
    .flatMap((pods) => pods.slice(0, 1))
    .slice(0, MOST_PODS_TRIED)
    .filter((pod) => evictionOf(view, pod).outcome === 'allowed');
}

/** Nodes whose domains hold the same numbers of replicas are as good as one another, so one stands for all. */
function representatives(
  { facts, context, workload }: Case,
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

/** Undefined unless the replacement does better on every node that it might get. */
function* tryDeleting(subject: Case, pod: PodRecord): Work<Deletion | undefined> {
  const { view, context } = subject;
  const replacement = replacementFor(view, pod);
  if (!replacement) return undefined;
  const land = landerFor(context.scheduler, { sample: false });
  const gone = view.fork();
  gone.remove(pod);
  const landing = land(gone, replacement);
  if (landing.outcome !== 'fits' || unhealthyPredecessor(gone, replacement)) return undefined;
  const best = new Set(landing.best);
  if (!isStatefulPod(pod)) {
    // A ReplicaSet does not wait: the old pod may still hold its room, and attract or repel the new one.
    const going = view.fork();
    going.put(terminating(pod));
    const early = land(going, replacement);
    if (early.outcome === 'fits') for (const node of early.best) best.add(node);
  }
  const nodes = representatives(subject, gone, [...best]);
  if (nodes.length > MOST_KINDS_OF_NODE || nodes.some(({ ready }) => !ready)) return undefined;
  let worst: Judgement | undefined;
  for (const node of nodes) {
    const after = gone.fork();
    after.put(runningOn(replacement, node.name));
    const judgement = judgeOutcome(subject, after);
    if (judgement.result === 'no-better') return undefined;
    worst = worseOf(worst, judgement);
    yield;
  }
  return worst && { pod, nodes: [...best].map(({ name }) => name).sort(), worst };
}

export function* deletePod(subject: Case): Work<Proposal[]> {
  const { view, facts } = subject;
  let best: Deletion | undefined;
  for (const pod of deletablePods(subject)) {
    const deletion = yield* tryDeleting(subject, pod);
    if (deletion && (!best || extentOf(deletion.worst.remaining) < extentOf(best.worst.remaining))) best = deletion;
    if (best?.worst.result === 'mended') break;
    yield;
  }
  if (!best) return [];
  const { pod, nodes, worst } = best;
  const serving = sumOf(facts.placement.replicas, (replica) => Number(replica !== pod && isHealthy(view, replica)));
  const again = worst.remaining ? ' Check again once the new pod is Ready.' : '';
  return [
    {
      action: 'delete-pod',
      title: `Delete the pod ${pod.name}`,
      command: subject.kubectl('delete', 'pod', pod.name, '--wait=false'),
      outcome: `Its replacement lands on ${oneOf(nodes)}, which leaves ${describePlacement(subject, worst.view)}. ${describeResult(worst)}${again}`,
      costs: [
        `Until the new pod is Ready, ${serving} of ${facts.placement.replicas.length} replicas ${serving === 1 ? 'serves' : 'serve'}.`,
        ...(pod.spec.localStorage || pod.spec.ephemeralVolumes
          ? ["Data in the pod's local volumes does not move with it."]
          : []),
        ...describeSideEffects(worst),
      ],
      warnings: schedulerWarnings(subject),
    },
  ];
}
