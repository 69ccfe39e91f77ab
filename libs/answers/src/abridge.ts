// At full size these answers have many megabytes. Abridged, they keep the head of each list, and the whole's figures.
import type { Consolidation } from '@bayplan/api/capacity';
import type { FailureMatrix, Simulation } from '@bayplan/api/simulation';
import {
  countFailures,
  groupAlike,
  isAiling,
  shownOutcomeOf,
  tallyOf,
  troubledIn,
} from '@bayplan/api/simulation-digest';
import { groupBy, type Work } from '@bayplan/common';

const MAX_ROWS = 50;
const MAX_DRAINS = 10;
/** More than the dashboard lists beside the map. */
const MAX_LISTED = 10;
/** An answer with no more rows than this is light enough to send whole. */
const LIGHT_ROWS = 500;

function* columnsOf({ nodes, pods }: Simulation) {
  const moving = pods.filter(({ outcome }) => outcome !== 'blocked');
  const leaving = groupBy(moving, ({ fromNode }) => fromNode);
  yield;
  const arriving = groupBy(moving, ({ outcome, toNode }) => outcome === 'placed' && toNode);
  yield;
  return {
    name: nodes.map(({ name }) => name),
    change: nodes.map(({ change }) => change[0]).join(''),
    cpuMillis: nodes.map(({ requestedAfter }) => requestedAfter.cpuMillis),
    memoryMebibytes: nodes.map(({ requestedAfter }) => Math.ceil(requestedAfter.memoryBytes / 2 ** 20)),
    pods: nodes.map(({ requestedAfter }) => requestedAfter.pods),
    arrivals: nodes.map(({ name }) => arriving.get(name)?.length ?? 0),
    departures: nodes.map(({ name }) => leaving.get(name)?.length ?? 0),
  };
}

export function* abridgeSimulation(whole: Simulation): Work<Simulation> {
  const { pods, workloads, nodes } = whole;
  if (pods.length + workloads.length + nodes.length <= LIGHT_ROWS) return whole;
  const byOutcome = groupBy(pods, shownOutcomeOf);
  const outcomes: NonNullable<Simulation['abridged']>['outcomes'] = {};
  for (const [outcome, own] of byOutcome) {
    yield;
    outcomes[outcome] = { count: own.length, groups: outcome === 'placed' ? [] : groupAlike(own).slice(0, MAX_LISTED) };
  }
  yield;
  const { down, preempted, hung } = troubledIn(workloads);
  const listed = new Set([down, preempted, hung].flatMap((some) => some.slice(0, MAX_LISTED)));
  return {
    ...whole,
    pods: [...byOutcome.values()].flatMap((own) => own.slice(0, MAX_ROWS)),
    workloads: workloads.filter((workload, index) => index < MAX_ROWS || listed.has(workload)),
    // The map has no other word of these.
    nodes: nodes.filter(({ change }) => change === 'added'),
    abridged: {
      tally: tallyOf(whole),
      workloads: { all: workloads.length, down: down.length, preempted: preempted.length, hung: hung.length },
      isAiling: isAiling(workloads),
      outcomes,
      nodes: yield* columnsOf(whole),
    },
  };
}

export function abridgeMatrix(whole: FailureMatrix): FailureMatrix {
  if (whole.items.length <= 2 * MAX_ROWS) return whole;
  const ofType = (wanted: string) => whole.items.filter(({ type }) => type === wanted);
  const [zones, nodes] = [ofType('zone'), ofType('node')];
  return {
    ...whole,
    items: [...zones.slice(0, MAX_ROWS), ...nodes.slice(0, MAX_ROWS)],
    abridged: { zone: countFailures(zones), node: countFailures(nodes) },
  };
}

export function abridgeConsolidation(whole: Consolidation): Consolidation {
  const { emptied, interrupted, keptAlive } = whole;
  if (emptied.length <= MAX_ROWS && keptAlive.length <= MAX_ROWS) return whole;
  return {
    ...whole,
    // A part of a plan is not for carrying out.
    command: null,
    emptied: emptied.slice(0, MAX_DRAINS),
    interrupted: interrupted.slice(0, MAX_ROWS),
    keptAlive: keptAlive.slice(0, MAX_DRAINS),
    abridged: { emptied: emptied.length, interrupted: interrupted.length, keptAlive: keptAlive.length },
  };
}
