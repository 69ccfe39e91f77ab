// Chooses the losses that matter, and simulates them.
import {
  priorityOf,
  untilChanged,
  workloadKey,
  type ClusterView,
  type NodeLoad,
  type NodeRecord,
  type WorkloadRef,
} from '@bayplan/cluster';
import { groupBy, type Work } from '@bayplan/common';
import { DEFAULT_SCHEDULER_CONFIG } from '@bayplan/scheduler';
import {
  allFindings,
  findingsOf,
  lossKey,
  staysDown,
  worstFirst,
  type Casualty,
  type JudgedFinding,
  type Objective,
  type ObjectiveResult,
  type RuleContext,
  type Survival,
} from '../findings';
import {
  affordsOtherOrders,
  basisOf,
  effortOfMoving,
  movablePods,
  nodesToLose,
  zonesToLose,
  type Domain,
} from '../simulation';
import { loseDomain, type Aftermath } from './casualties';
import { coveredBy, missesAfter, resultOf } from './objectives';
import { singlePointsAmong } from './single-points';

/** For the losses that no objective asks about: enough for three zones of 300 nodes with 30 pods each. */
const MAX_EFFORT = 3_000_000;

type Context = Pick<RuleContext, 'view' | 'scheduler'>;
type OnMisses = (results: readonly Pick<ObjectiveResult, 'objective' | 'covered' | 'misses'>[]) => void;

/** What an objective's workloads have in common. */
interface Stake {
  readonly keys: ReadonlySet<string>;
  readonly nodes: ReadonlySet<string | undefined>;
  readonly lowestPriority: number;
}

function stakeOf(view: ClusterView, workloads: readonly WorkloadRef[]): Stake {
  const pods = workloads.flatMap((workload) => [...view.podsOf(workload)]);
  return {
    keys: new Set(workloads.map(workloadKey)),
    nodes: new Set(pods.map(({ node }) => node)),
    lowestPriority: pods.reduce((lowest, pod) => Math.min(lowest, priorityOf(pod)), Infinity),
  };
}

/** Every node is asked about at each check, and few have changed since the last. */
const highestMovable = new WeakMap<NodeLoad, number>();

function highestMovableOn(view: ClusterView, node: NodeRecord): number {
  const load = view.load(node.name);
  let highest = highestMovable.get(load);
  if (highest === undefined) {
    const movable = movablePods(view, { type: 'node', name: node.name, nodes: [node] });
    highestMovable.set(load, (highest = Math.max(...movable.map(priorityOf))));
  }
  return highest;
}

/** Whether any pod that its loss would move has a higher priority. */
const outranks = (view: ClusterView, { nodes }: Domain, priority: number) =>
  priority < Infinity && nodes.some((node) => highestMovableOn(view, node) > priority);

/** A loss harms a workload by taking its replicas, or by displacing pods that preempt them. */
export const mayHarm = (view: ClusterView, domain: Domain, workloads: readonly WorkloadRef[]): boolean =>
  touches(view, domain, stakeOf(view, workloads));

const touches = (view: ClusterView, domain: Domain, stake: Stake) =>
  domain.nodes.some(({ name }) => stake.nodes.has(name)) || outranks(view, domain, stake.lowestPriority);

/** Placeholders are meant to be preempted. */
const lowestPriorityIn = (view: ClusterView) =>
  Math.max(
    0,
    view.loads().reduce((lowest, load) => Math.min(lowest, load.lowestPriority), Infinity),
  );

/**
 * Simulates every loss that bears on an objective. Then, as far as the effort allows, come the losses that would stop
 * a replicated workload, and those whose pods could preempt one. The view must not change meanwhile.
 * `onMisses` hears what each zone's loss shows, long before the end. The result has all that it heard.
 */
export function* checkSurvival(
  context: Context,
  objectives: readonly Objective[],
  findings: readonly JudgedFinding[],
  onMisses?: OnMisses,
): Work<Survival> {
  return yield* checkLosses(context, yield* coverageOf(context.view, objectives), findings, MAX_EFFORT, onMisses);
}

/** Only the losses that bear on an objective. The result is empty if none of `among` is covered by one. */
export function* checkObjectives(
  context: Context,
  objectives: readonly Objective[],
  among?: readonly WorkloadRef[],
): Work<Survival> {
  const coverage = yield* coverageOf(context.view, objectives, among);
  if ([...coverage.values()].every((covered) => covered.length === 0)) return NO_LOSSES;
  // A zone's loss tells of all workloads at once, so it is simulated for all of them, and once.
  if (among && objectives.some(({ survive }) => survive === 'node'))
    return yield* checkLosses(context, coverage, [], 0);
  const known = checkedIn(context.view);
  if (known.objectives !== objectives || !known.survival) {
    known.survival = yield* checkLosses(context, yield* coverageOf(context.view, objectives), [], 0);
    known.objectives = objectives;
  }
  return known.survival;
}

const checkedIn = untilChanged(
  (_view: ClusterView): { objectives?: readonly Objective[]; survival?: Survival } => ({}),
);

const NO_LOSSES: Survival = { casualties: new Map(), watched: new Map(), objectives: [] };

function* coverageOf(view: ClusterView, objectives: readonly Objective[], among?: readonly WorkloadRef[]) {
  const coverage = new Map<Objective, WorkloadRef[]>();
  for (const objective of objectives) coverage.set(objective, yield* coveredBy(view, objective, among));
  return coverage;
}

function* checkLosses(
  { view, scheduler = DEFAULT_SCHEDULER_CONFIG }: Context,
  coverage: ReadonlyMap<Objective, readonly WorkloadRef[]>,
  findings: readonly JudgedFinding[],
  spareEffort: number,
  onMisses?: OnMisses,
): Work<Survival> {
  const stakeIn = (type: Domain['type']) =>
    stakeOf(
      view,
      [...coverage].flatMap(([{ survive }, covered]) => (survive === type ? covered : [])),
    );
  const stakes = { zone: stakeIn('zone'), node: stakeIn('node') };
  const singlePoints = groupBy(yield* singlePointsAmong(view, findings), ({ domain }) => lossKey(domain));
  const [zones, nodes, lowestPriority] = [zonesToLose(view), nodesToLose(view), lowestPriorityIn(view)];

  const wanted = [];
  for (const domain of [...zones, ...nodes]) {
    const isOnlyOne = (domain.type === 'zone' ? zones : nodes).length === 1;
    const dependents = new Set(singlePoints.get(lossKey(domain))?.map(({ workload }) => workloadKey(workload)));
    const isOwed = touches(view, domain, stakes[domain.type]);
    if (isOwed || dependents.size > 0 || (!isOnlyOne && outranks(view, domain, lowestPriority)))
      wanted.push({ domain, dependents, isOwed, effort: isOwed ? 0 : effortOfMoving(view, movablePods(view, domain)) });
    yield;
  }

  const [casualties, watched] = [new Map<string, Casualty[]>(), new Map<string, ReadonlySet<string>>()];
  let [basis, effortLeft] = [wanted.length > 0 ? yield* basisOf(view, scheduler) : undefined, spareEffort];
  const tell = (aftermaths: readonly Aftermath[]) => {
    const harmed = aftermaths.map(({ casualty }) => casualty);
    onMisses?.(
      [...coverage].map(([objective, covered]) => ({
        objective,
        covered,
        misses: missesAfter(objective, covered, harmed),
      })),
    );
  };
  wanted.sort((a, b) => b.dependents.size - a.dependents.size);
  // Otherwise the last zone's first order would wait for all the orders of the others.
  for (const { domain, isOwed } of onMisses ? wanted : []) {
    if (basis && isOwed && domain.type === 'zone' && affordsOtherOrders(movablePods(view, domain).length, view))
      tell((yield* loseDomain(basis, domain, () => false, 'first')).aftermaths);
  }
  for (const { domain, dependents, isOwed, effort } of wanted) {
    if (!basis || (effort > 0 && effort > effortLeft)) continue;
    const caresFor = (workload: WorkloadRef) =>
      dependents.has(workloadKey(workload)) || stakes[domain.type].keys.has(workloadKey(workload));
    const { aftermaths, ordersTried } = yield* loseDomain(
      basis,
      domain,
      caresFor,
      isOwed ? undefined : { workloads: [...dependents], holds: staysDown },
    );
    if (isOwed && domain.type === 'zone') tell(aftermaths);
    effortLeft -= effort * ordersTried;
    casualties.set(
      lossKey(domain),
      aftermaths.map(({ casualty }) => casualty),
    );
    watched.set(lossKey(domain), dependents);
  }

  const [all, results] = [[...casualties.values()].flat(), []] as [Casualty[], Survival['objectives'][number][]];
  for (const [objective, covered] of coverage) results.push(yield* resultOf(view, objective, covered, all));
  return { casualties, watched, objectives: results };
}

export interface Judged {
  /** Worst first. */
  readonly findings: readonly JudgedFinding[];
  /** Only where there are objectives, since no other finding needs it. */
  readonly survival: Survival | undefined;
}

/** Every finding of a view that does not change, those of the objectives included. */
export function* judgeWithObjectives(context: RuleContext, objectives: readonly Objective[]): Work<Judged> {
  const findings = yield* allFindings(context);
  if (objectives.length === 0) return { findings, survival: undefined };
  const survival = yield* checkSurvival(context, objectives, findings);
  const missing = groupBy(
    survival.objectives.flatMap(({ misses }) => misses),
    ({ workload }) => workloadKey(workload),
  );
  for (const [miss] of missing.values()) {
    if (miss)
      findings.push(...findingsOf(miss.workload, { ...context, survival }, ({ reads }) => reads.includes('survival')));
    yield;
  }
  return { findings: findings.sort(worstFirst), survival };
}
