import { PADDING, podRequests, sumRequests, type PodSpec } from '@bayplan/cluster';
import { compareText, memoise } from '@bayplan/common';
import type { Profile, ScoringStrategy } from '../framework/config';
import type { Cycle } from '../framework/cycle';
import { resourcesServedByDra } from '../framework/dra-resources';
import { NO_CHANGE, type ChangedPods } from '../framework/node-change';
import { byPods, type FilterPlugin, type ScorePlugin } from '../framework/plugin';
import { MAX_SCORE, percent, zeros } from '../framework/scores';
import type { Refusal } from '../framework/refusal';
import { amountOf, isScored, STANDARD_RESOURCES } from '../framework/resources';

const MAX_SHAPE_SCORE = 10;

const rank = (resource: string) => STANDARD_RESOURCES.indexOf(resource) + 1 || Infinity;

const positiveRequests = memoise((spec: PodSpec) =>
  Object.entries(podRequests(spec))
    .filter(([, asked]) => asked > 0)
    .sort(([a], [b]) => rank(a) - rank(b) || compareText(a, b))
    .map(([resource, asked]) => ({ resource, asked, reason: `Insufficient ${resource}` })),
);

/** Upstream's score overlooks the newcomer's pod-level requests, although its filter honours them. */
const scoredRequests = memoise((spec: PodSpec) => sumRequests(spec, { padding: PADDING, ignorePodLevel: true }));

const isIgnored = ({ ignoredResources, ignoredResourceGroups }: Profile, resource: string) =>
  resource.includes('/') &&
  (ignoredResources.includes(resource) || ignoredResourceGroups.includes(resource.slice(0, resource.indexOf('/'))));

function alongShape(shape: ScoringStrategy['shape'], utilization: number): number {
  const scale = MAX_SCORE / MAX_SHAPE_SCORE;
  let from: (typeof shape)[number] | undefined;
  for (const to of shape) {
    if (utilization <= to.utilization) {
      if (!from) return to.score * scale;
      const rise = (to.score - from.score) * scale * (utilization - from.utilization);
      return from.score * scale + Math.trunc(rise / (to.utilization - from.utilization));
    }
    from = to;
  }
  return (from?.score ?? 0) * scale;
}

function resourceScore({ type, shape }: ScoringStrategy, used: number, allocatable: number): number {
  if (type === 'LeastAllocated') return used > allocatable ? 0 : percent(allocatable - used, allocatable);
  const utilization = percent(Math.min(used, allocatable), allocatable);
  return type === 'MostAllocated' ? utilization : alongShape(shape, utilization);
}

function hasRoom(cycle: Cycle, row: number, asks: readonly Need[]) {
  const { requested } = cycle.load(row);
  return asks.every(({ resource, asked, byRow }) => asked <= (byRow[row] ?? 0) - amountOf(requested, resource));
}

function scoresOn(cycle: Cycle, rows: readonly number[]): number[] {
  const strategy = cycle.profile.scoringStrategy;
  const byShape = strategy.type === 'RequestedToCapacityRatio';
  const sums = zeros(rows.length);
  const weights = zeros(rows.length);
  for (const { name, weight } of strategy.resources) {
    const asked = amountOf(scoredRequests(cycle.spec), name);
    if (!isScored({ name, asked })) continue;
    const allocatable = cycle.table.allocatable(name);
    const requested = cycle.requestedOn(rows, name, { padded: true });
    for (let i = 0; i < rows.length; i++) {
      const row = rows[i] ?? 0;
      const whole = allocatable[row] ?? 0;
      if (whole === 0) continue;
      const score = resourceScore(strategy, (requested[row] ?? 0) + asked, whole) | 0;
      if (byShape && score === 0) continue;
      sums[i] = (sums[i] ?? 0) + score * weight;
      weights[i] = (weights[i] ?? 0) + weight;
    }
  }
  for (let i = 0; i < sums.length; i++) {
    const mean = (sums[i] ?? 0) / (weights[i] || 1);
    sums[i] = (byShape ? Math.round(mean) : mean) | 0;
  }
  return sums;
}

const scoreKeys = memoise(({ scoringStrategy }: Profile) =>
  memoise((spec: PodSpec) => `fit ${JSON.stringify([scoringStrategy, scoredRequests(spec)])}`),
);

/** One thing that the pod needs of a node. */
interface Need {
  readonly resource: string;
  readonly asked: number;
  readonly byRow: Float64Array;
  readonly reason: string;
}

/** In the order in which the scheduler checks them. */
function needsOf(cycle: Cycle): Need[] {
  const { table, profile, spec } = cycle;
  const byDra = resourcesServedByDra(cycle);
  const needs = [{ resource: 'pods', asked: 1, byRow: table.allocatable('pods'), reason: 'Too many pods' }];
  for (const { resource, asked, reason } of positiveRequests(spec)) {
    if (isIgnored(profile, resource)) continue;
    const listed = table.allocatable(resource);
    // On a node that does not list such a resource, it is left to the DynamicResources plugin.
    const byRow = byDra.includes(resource) ? listed.map((amount) => amount || Infinity) : listed;
    needs.push({ resource, asked, byRow, reason });
  }
  return needs;
}

export const NodeResourcesFit: FilterPlugin & ScorePlugin = {
  prepareFilter(cycle) {
    const { spec } = cycle;
    const checks = needsOf(cycle);
    const slots = cycle.table.allocatable('pods');
    const cpu = checks.find(({ resource }) => resource === 'cpu');
    const memory = checks.find(({ resource }) => resource === 'memory');
    const others = checks.filter((need, i) => i > 0 && need !== cpu && need !== memory);
    const lacks = (need: Need | undefined, taken: Float64Array, row: number) =>
      need !== undefined && need.asked > (need.byRow[row] ?? 0) - (taken[row] ?? 0);
    const refusalsAfter = (row: number, change: ChangedPods) => {
      const load = cycle.load(row);
      const refusals: Refusal[] = [];
      for (const { resource, asked, byRow, reason } of checks) {
        const allocatable = byRow[row] ?? 0;
        const bound = resource === 'pods' ? load.pods.length : amountOf(load.requested, resource);
        const requested = bound + change.requested(resource);
        if (asked <= allocatable - requested) continue;
        refusals.push({
          kind: 'resource',
          resource,
          asked,
          requested,
          allocatable,
          reason,
          spec,
          holders: load.pods,
        });
      }
      return refusals;
    };
    const reasonsInFull = (row: number) => refusalsAfter(row, NO_CHANGE).map(({ reason }) => reason);
    const reasonsByLack: (readonly string[] | undefined)[] = [];
    const filter = byPods(
      (row) => {
        const taken = cycle.figuresAt(row);
        if (lacks(cpu, taken.cpu, row) || lacks(memory, taken.memory, row)) return false;
        return (taken.pods[row] ?? 0) < (slots[row] ?? 0) && (others.length === 0 || hasRoom(cycle, row, others));
      },
      refusalsAfter,
      (row) => {
        if (others.length > 1) return reasonsInFull(row);
        const taken = cycle.figuresAt(row);
        const lack =
          Number(lacks(cpu, taken.cpu, row)) +
          2 * Number(lacks(memory, taken.memory, row)) +
          4 * Number(lacks(checks[0], taken.pods, row)) +
          8 * Number(others.length > 0 && !hasRoom(cycle, row, others));
        return (reasonsByLack[lack] ??= reasonsInFull(row));
      },
    );
    const isResolvable = (row: number) => checks.every(({ asked, byRow }, i) => i === 0 || asked <= (byRow[row] ?? 0));
    return Object.assign(filter, { isResolvable });
  },

  score: (cycle, feasible) =>
    cycle.scoresByLoad(scoreKeys(cycle.profile)(cycle.spec), feasible, (rows) => scoresOn(cycle, rows)),
};
