import {
  isActive,
  poolOf,
  zoneOf,
  type ClusterState,
  type ClusterView,
  type NodeRecord,
  type Resources,
  type WorkloadRef,
} from '@bayplan/cluster';
import { byName, mapInSteps, sumOf, type NamespaceSet, type Work } from '@bayplan/common';
import { kubectlCommand, type KubectlTarget } from '@bayplan/format';
import { DEFAULT_SCHEDULER_CONFIG, type SchedulerConfig } from '@bayplan/scheduler';
import { CONTROL_PLANE_KEYS, retriesDueIn, Simulation } from '@bayplan/simulator';
import { partialDumpWarnings } from '../wording';
import { blocker, budgetBlockersIn, standingBlockers, type Blocker } from './blockers';
import { lowerBound, type LowerBound } from './lower-bound';
import { isOnItsWayOut, podsToMove, podsToReplace } from './movable';
import { allocatableOf, isSchedulable, overheadOf } from './node-packing';
import { regularNodes } from './packing';
import { rehearse, type Move } from './rehearsal';
import { isInScope, type NodeScope } from './scope';
import { selectNodes } from './search';
import { ABOUT_TO_BE_PLACED, drainCommand, notesOn } from './wording';

const NEARLY_EMPTY = 0.3;
/** After this many failed rehearsals no further node is tried, so that the search ends soon. */
const PATIENT_ROUNDS = 3;
const MAX_KEPT_ALIVE = 200;

interface Candidate {
  node: string;
  pool: string | null;
  zone: string | null;
  fullness: number;
}

export interface Consolidation {
  nodes: number;
  scope: { pool: string | null; zone: string | null; nodes: number } | null;
  lowerBound: LowerBound;
  command: string | null;
  emptied: (Candidate & { command: string; moves: Move[] })[];
  interrupted: WorkloadRef[];
  reserved: { node: string; pods: number }[];
  freed: Resources;
  keptAlive: (Candidate & { blockers: Blocker[] })[];
  complete: boolean;
  warnings: string[];
  notes: string[];
}

/** Only the nodes in the scope are emptied. Their pods may go anywhere. */
interface ConsolidationOptions extends NodeScope {
  readonly config?: SchedulerConfig;
  readonly kubectlTarget?: KubectlTarget;
}

/** A node that may be emptied, and what is known to hold it so far. */
interface Standing {
  readonly node: NodeRecord;
  readonly fullness: number;
  readonly blockers: Blocker[];
}

export const schedulableNodes = (view: ClusterView): NodeRecord[] => regularNodes(view).filter(isSchedulable);

function fullnessOf(view: ClusterView, node: NodeRecord): number {
  const load = view.load(node.name);
  const shareOf = ([name, amount]: [string, number]) =>
    (amount - (overheadOf(load)[name] ?? 0)) / (allocatableOf(node, name) || Infinity);
  return Math.max(0, ...Object.entries(load.requested).map(shareOf));
}

/** Pods that wait and can be placed have first claim on the room. Gives what that holds, by node. */
function* placePending(state: ClusterState, config: SchedulerConfig): Work<Map<string, Blocker>> {
  for (const pod of retriesDueIn(state)) state.put(pod);
  const pending = [...state.pendingPods()].filter(isActive).sort(byName);
  const events = yield* new Simulation(state, { scheduler: config, preemption: false, autoscalers: false }).run({
    type: 'schedule-pending',
    pods: pending,
  });
  const claims = [
    ...[...state.nominatedPods()].map((pod) => ({ pod, node: pod.nominatedNode ?? '' })),
    ...events.filter((event) => event.type === 'bound'),
  ];
  return new Map(claims.map(({ pod, node }) => [node, blocker(pod, 'needed-by-pending', ABOUT_TO_BE_PLACED)]));
}

/** Emptiest first. `state` is the view once its pending pods have been placed. */
function* standingsOf(
  view: ClusterView,
  state: ClusterState,
  scope: NodeScope,
  config: SchedulerConfig,
): Work<Standing[]> {
  const heldByPending = yield* placePending(state, config);
  const budgetBlockers = budgetBlockersIn(state);
  const standings: Standing[] = [];
  for (const node of regularNodes(view)) {
    if (isOnItsWayOut(node) || !isInScope(node, scope) || CONTROL_PLANE_KEYS.some((key) => key in node.labels))
      continue;
    const standing = standingBlockers(view, node, config);
    const named = new Set(standing.map(({ pod }) => pod));
    const budgeted = podsToReplace(view, node)
      .flatMap(budgetBlockers)
      .filter(({ pod }) => !named.has(pod));
    const blockers = [...standing, ...[heldByPending.get(node.name) ?? []].flat(), ...budgeted];
    standings.push({ node, fullness: fullnessOf(view, node), blockers });
    yield;
  }
  return standings.sort((a, b) => a.fullness - b.fullness);
}

/** Searches again without the nodes whose drain fails in the rehearsal, and adds that to their blockers. */
function* findPlan(view: ClusterView, standings: readonly Standing[], config: SchedulerConfig) {
  let candidates = standings;
  for (let round = 1; ; round++) {
    const free = candidates.flatMap(({ node, blockers }) => (blockers.length === 0 ? node : []));
    const { nodes, held } = yield* selectNodes(view, free, config);
    const { failures, ...rehearsal } = yield* rehearse(view, nodes, config);
    if (failures.size === 0) return { ...rehearsal, nodes, held, complete: round <= PATIENT_ROUNDS };
    for (const { node, blockers } of candidates) blockers.push(...[failures.get(node.name) ?? []].flat());
    if (round >= PATIENT_ROUNDS) candidates = candidates.filter(({ node }) => !held.has(node));
  }
}

const candidateOf = ({ node, fullness }: Pick<Standing, 'node' | 'fullness'>): Candidate => ({
  node: node.name,
  pool: poolOf(node) ?? null,
  zone: zoneOf(node) ?? null,
  fullness,
});

/** For a cluster with no node that is nearly empty, which would otherwise get a refusal without a reason. */
function whatHoldsTheEmptiest(node: NodeRecord, [first]: readonly Blocker[]): string[] {
  return first
    ? [`The emptiest node, ${node.name}, is held${first.pod ? ` by ${first.pod}` : ''}. ${first.message}`]
    : [];
}

/** The reason that follows a pod's name has its budgets' and claims' bare names, so it is only for that pod's team. */
export const notesWithin = (notes: readonly string[], visible: NamespaceSet): string[] =>
  notes.map((note) => {
    const [lead, namespace = ''] = /^The emptiest node, \S+ is held by ([^/]+)\/\S+/.exec(note) ?? [];
    return lead && !visible.has(namespace) ? lead : note;
  });

/** Nodes to cordon and then drain in turn. Every pod is proved to find a node, whatever the scheduler picks. */
export function* consolidate(
  view: ClusterView,
  { config = DEFAULT_SCHEDULER_CONFIG, kubectlTarget, ...scope }: ConsolidationOptions = {},
): Work<Consolidation> {
  const state = view.fork();
  yield { doing: 'Finding what holds each node' };
  const standings = yield* standingsOf(view, state, scope, config);
  const plan = yield* findPlan(state, standings, config);
  const blockersOf = ({ node, blockers }: Standing) => [...blockers, ...[plan.held.get(node)?.() ?? []].flat()];
  const keptAlive: Consolidation['keptAlive'] = [];
  for (const standing of standings) {
    if (standing.fullness > NEARLY_EMPTY || keptAlive.length >= MAX_KEPT_ALIVE) break;
    const blockers = blockersOf(standing);
    if (blockers.length > 0) keptAlive.push({ ...candidateOf(standing), blockers });
    yield;
  }
  const reserved = regularNodes(view)
    .filter(isOnItsWayOut)
    .map((node) => ({ node: node.name, pods: podsToReplace(view, node).length }))
    .filter(({ pods }) => pods > 0);
  const freed = (resource: string) => sumOf(plan.nodes, (node) => allocatableOf(node, resource));
  const nodes = schedulableNodes(view);
  const { pool = null, zone = null } = scope;
  const [emptiest] = plan.nodes.length + keptAlive.length === 0 ? standings : [];
  const barePods = yield* mapInSteps(plan.nodes, (node) => podsToMove(view, node).filter(({ owner }) => !owner));
  return {
    nodes: nodes.length,
    scope:
      pool === null && zone === null
        ? null
        : { pool, zone, nodes: nodes.filter((node) => isInScope(node, scope)).length },
    lowerBound: yield* lowerBound(state, nodes),
    command:
      plan.nodes.length > 0 ? kubectlCommand(kubectlTarget, 'cordon', ...plan.nodes.map(({ name }) => name)) : null,
    emptied: yield* mapInSteps(plan.nodes, (node) => ({
      ...candidateOf({ node, fullness: fullnessOf(view, node) }),
      command: drainCommand(kubectlTarget, node.name, podsToMove(view, node)),
      moves: plan.moves.get(node.name) ?? [],
    })),
    interrupted: plan.interrupted,
    reserved,
    freed: { cpuMillis: freed('cpu'), memoryBytes: freed('memory') },
    keptAlive,
    complete: plan.complete,
    warnings: partialDumpWarnings(view),
    notes: [
      ...(emptiest ? whatHoldsTheEmptiest(emptiest.node, blockersOf(emptiest)) : []),
      ...notesOn({
        reserved,
        barePods: barePods.flat(),
        refusedPods: [...view.pendingPods()].filter((pod) => pod.refusal && isActive(pod)).length,
        budgetsUnread: !view.wasRead('PodDisruptionBudget'),
        complete: plan.complete,
      }),
    ],
  };
}
