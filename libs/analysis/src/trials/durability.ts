import { controllerOf, type ClusterView, type NodeRecord, type PodRecord } from '@bayplan/cluster';
import { groupBy, memoise, sameContent, type Work } from '@bayplan/common';
import { cordoned, uncordoned, unreachable, victimsIn, withZoneLost, zonesOf, type Action } from '@bayplan/simulator';
import { changesHardRules, type Change } from '../edits';
import { BY_NODE, BY_ZONE, placementOf, replicasOf, spreadOf, type Topology } from '../spread';
import { nodesNeededIn } from './afterwards';
import { hasRelapsed, type Judgement } from './judgement';
import { LARGE, unluckyOrdering } from './orderings';
import { FixSubject } from './subject';

// What becomes of a mended workload in the ordinary life of a cluster.

export interface Durability {
  /** One node that holds a replica is drained, and then uncordoned. */
  readonly drain: { readonly relapses: boolean; readonly pending: number };
  /** It is scaled up to `replicas`, and back down. */
  readonly scaling:
    | { readonly replicas: number; readonly pending: number; readonly nodesAdded: number; readonly relapses: boolean }
    | undefined;
  /** Its fullest domain is lost. This is tried only for hard rules, since no other can keep a pod Pending. */
  readonly losses: readonly {
    readonly topologyKey: string;
    readonly pending: number;
    readonly victims: readonly PodRecord[];
  }[];
}

const MAX_DRAINS = 3;
const MAX_EXTRA_REPLICAS = 10;

const missingIn = (subject: FixSubject, view: ClusterView, wanted: number) =>
  Math.max(0, wanted - replicasOf(view, subject.workload).replicas.length);

const groupsAmong = memoise(
  (_nodes: readonly NodeRecord[]) => new Map<string, Map<string | undefined, NodeRecord[]>>(),
);

/** The trials of all findings ask this of the same nodes. */
function nodesIn(nodes: readonly NodeRecord[], topology: Topology, domain: string | undefined): readonly NodeRecord[] {
  const known = groupsAmong(nodes);
  const byDomain = known.get(topology.key) ?? groupBy(nodes, (node) => topology.domainOf(node));
  known.set(topology.key, byDomain);
  return byDomain.get(domain) ?? [];
}

/** A node that is alone in its domain is the hardest to do without, so those come first. */
function nodesToDrain(subject: FixSubject, view: ClusterView): NodeRecord[] {
  const { replicas, eligible } = placementOf(view, subject.workload);
  const holders = [...new Set(replicas.map(({ node }) => node))].flatMap((name) => view.node(name) ?? []);
  const { topology } = subject;
  const peers = (node: NodeRecord) => nodesIn(eligible, topology, topology.domainOf(node)).length;
  return holders.sort((a, b) => peers(a) - peers(b)).slice(0, eligible.length > LARGE.nodes ? 1 : MAX_DRAINS);
}

/** The very record brings back all that is cached for the nodes. */
const asItWas = (was: NodeRecord, is: NodeRecord) => (sameContent(was, is) ? was : is);

/** Only the workload's own pods are evicted: what the node's other pods do is not this fix's doing. */
function* tryDrains(subject: FixSubject, mended: Judgement): Work<Durability['drain']> {
  const { view } = mended;
  const { replicas } = placementOf(view, subject.workload);
  let [relapses, pending] = [false, 0];
  for (const node of nodesToDrain(subject, view)) {
    const drain: Action[] = [
      { type: 'change-nodes', nodes: [node], change: cordoned },
      { type: 'evict-pods', pods: replicas.filter((replica) => replica.node === node.name) },
    ];
    const ordering = unluckyOrdering(subject, 0);
    const drained = yield* subject.simulate(view, [drain], ordering);
    const waiting = subject.podsIn(drained.view).filter((pod) => pod.node === undefined);
    const giveBack: Action[] = [
      { type: 'change-nodes', nodes: [node], change: (now) => asItWas(node, uncordoned(now)) },
      { type: 'schedule-pending', pods: waiting },
    ];
    const after = yield* subject.simulate(drained.view, [giveBack], ordering);
    pending = Math.max(pending, missingIn(subject, drained.view, replicas.length));
    relapses ||= hasRelapsed(subject, mended, after.view);
  }
  return { relapses, pending };
}

/** A scale-down pays no heed to placement rules, so it can take the wrong pods. */
function* tryScaling(subject: FixSubject, mended: Judgement): Work<Durability['scaling']> {
  const { workload } = subject;
  const now = controllerOf(mended.view, workload)?.replicas;
  if (!now) return undefined;
  const replicas = now + Math.min(now, MAX_EXTRA_REPLICAS);
  const ordering = unluckyOrdering(subject, 0);
  const larger = yield* subject.simulate(mended.view, [[{ type: 'scale', workload, replicas }]], ordering);
  let relapses = false;
  for (let index = 0; index < LARGE.orderings && !relapses; index++) {
    const back = yield* subject.simulate(
      larger.view,
      [[{ type: 'scale', workload, replicas: now }]],
      unluckyOrdering(subject, index),
    );
    relapses = hasRelapsed(subject, mended, back.view);
  }
  const nodesAdded = nodesNeededIn(larger.events).length;
  return { replicas, pending: missingIn(subject, larger.view, replicas), nodesAdded, relapses };
}

/** Every finding's trial loses one of the same few zones. */
const lostAsZone = memoise((nodes: readonly NodeRecord[]) => {
  const zones = zonesOf(nodes);
  return nodes.map((node) => withZoneLost(unreachable(node), zones));
});

function* tryLosses(subject: FixSubject, view: ClusterView): Work<Durability['losses']> {
  const placement = placementOf(view, subject.workload);
  const losses: Durability['losses'][number][] = [];
  for (const topology of [BY_NODE, BY_ZONE]) {
    const { worst, domainCount } = spreadOf(view, placement, topology);
    if (!worst || domainCount < 2) continue;
    const nodes = nodesIn(view.nodes(), topology, worst.domain);
    const loss: Action[] = [
      { type: 'put', records: topology === BY_ZONE ? lostAsZone(nodes) : nodes.map(unreachable) },
      { type: 'delete-pods', pods: worst.replicas, force: true },
    ];
    const { events, view: after } = yield* subject.simulate(view, [loss]);
    losses.push({
      topologyKey: topology.key,
      pending: missingIn(subject, after, placement.replicas.length),
      victims: victimsIn(events),
    });
  }
  return losses;
}

export function* durabilityOf(subject: FixSubject, change: Change, mended: Judgement): Work<Durability> {
  return {
    drain: yield* tryDrains(subject, mended),
    scaling: yield* tryScaling(subject, mended),
    losses: changesHardRules(change) ? yield* tryLosses(subject, mended.view) : [],
  };
}
