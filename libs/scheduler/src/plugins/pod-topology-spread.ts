import {
  HOSTNAME_LABEL,
  isEmptySelector,
  matchesSelector,
  NO_ROW,
  type LabelSelector,
  type PodRecord,
  type SpreadConstraint,
} from '@bayplan/cluster';
import { entryOf, sumOf } from '@bayplan/common';
import type { Cycle } from '../framework/cycle';
import { NO_DOMAIN, type Topology } from '../framework/node-table';
import { allOf, byPods, type Filter, type FilterPlugin, type ScorePlugin } from '../framework/plugin';
import { MAX_SCORE, rangeOf, zeros } from '../framework/scores';
import { spreadConstraintsOf } from '../framework/spread-constraints';
import { selectedNodes } from './node-affinity';
import { toleratedNodes } from './taint-toleration';

const REASON = "node(s) didn't match pod topology spread constraints";
const KEY_MISSING = `${REASON} (missing required label)`;
const [ONLY_SKEW, ONLY_KEY_MISSING] = [[REASON], [KEY_MISSING]];

type RowTest = (row: number) => boolean;

const EVERY_NODE: RowTest = () => true;

/** The row of each pod that a selector counts, and `NO_ROW` for some that it does not. Upstream counts none for an empty selector. */
function matchingRows(cycle: Cycle, selector: LabelSelector | undefined): readonly number[] {
  if (!selector || isEmptySelector(selector)) return [];
  return cycle.rowsOfPods(cycle.view.boundPodsMatching(cycle.pod.namespace, selector), 'active');
}

export function hasEveryKey({ table }: Cycle, constraints: readonly SpreadConstraint[]): RowTest {
  const topologies = constraints.map(({ topologyKey }) => table.topology(topologyKey));
  if (topologies.every(({ isComplete }) => isComplete)) return EVERY_NODE;
  return (row) => {
    for (const topology of topologies) if (topology.domainOf(row) === NO_DOMAIN) return false;
    return true;
  };
}

/** The nodes whose domains and pods a constraint takes into account. */
export function includedNodes(cycle: Cycle, constraint: SpreadConstraint, keyed: RowTest): RowTest {
  const selected = constraint.nodeAffinityPolicy === 'Ignore' ? undefined : selectedNodes(cycle);
  const tolerated = constraint.nodeTaintsPolicy === 'Honor' ? toleratedNodes(cycle) : undefined;
  if (!selected && !tolerated) return keyed;
  return (row) => keyed(row) && selected?.at(row) !== 0 && tolerated?.at(row) !== 0;
}

function tallyByDomain({ domains, values }: Topology, rows: readonly number[], included: RowTest): Int32Array {
  const counts = new Int32Array(values.length);
  for (const row of rows) {
    const isCounted = row !== NO_ROW && (included === EVERY_NODE || included(row));
    const domain = isCounted ? (domains[row] ?? NO_DOMAIN) : NO_DOMAIN;
    if (domain !== NO_DOMAIN) counts[domain] = (counts[domain] ?? 0) + 1;
  }
  return counts;
}

function hardConstraint(cycle: Cycle, constraint: SpreadConstraint, keyed: RowTest): Filter {
  const topology = cycle.table.topology(constraint.topologyKey);
  const included = includedNodes(cycle, constraint, keyed);
  const counts = tallyByDomain(topology, matchingRows(cycle, constraint.labelSelector), included);

  const eligible = new Uint8Array(counts.length);
  const order = cycle.table.visitingOrder;
  let [visited, domains, fewest, nextFewest] = [0, 0, Infinity, Infinity];
  const hasEnoughDomains = () => domains >= (constraint.minDomains ?? 1);
  function visitNodesUntil(isDone: () => boolean): void {
    for (; visited < order.length && domains < counts.length && !isDone(); visited++) {
      const row = order[visited] ?? 0;
      const domain = topology.domainOf(row);
      if (domain === NO_DOMAIN || eligible[domain] || !included(row)) continue;
      eligible[domain] = 1;
      domains++;
      nextFewest = Math.min(nextFewest, Math.max(fewest, counts[domain] ?? 0));
      fewest = Math.min(fewest, counts[domain] ?? 0);
    }
  }
  // After two empty domains, the other nodes matter only to the list in a refusal.
  visitNodesUntil(() => nextFewest === 0 && hasEnoughDomains());
  const enoughDomains = hasEnoughDomains();
  const minimum = enoughDomains ? fewest : 0;
  const self = Number(matchesSelector(constraint.labelSelector, cycle.pod.labels));
  // Upstream adjusts its counts by the selector alone, even for a terminating pod, which it never counted.
  const matches = ({ namespace, labels }: PodRecord) =>
    Number(namespace === cycle.pod.namespace && matchesSelector(constraint.labelSelector, labels));
  let emptiest: string[] | undefined;

  return byPods(
    (row) => {
      const domain = topology.domainOf(row);
      return domain !== NO_DOMAIN && (counts[domain] ?? 0) + self - minimum <= constraint.maxSkew;
    },
    (row, { added, removed }) => {
      const at = topology.domainOf(row);
      const domain = topology.values[at];
      if (domain === undefined) {
        return [{ kind: 'spread-key-missing', constraint, reason: KEY_MISSING }];
      }
      const more = included(row) ? sumOf(added, matches) - sumOf(removed, matches) : 0;
      const count = (counts[at] ?? 0) + more;
      const elsewhere = counts[at] === fewest ? nextFewest : fewest;
      const least = enoughDomains && more !== 0 ? Math.min(count, elsewhere) : minimum;
      const skew = count + self - least;
      if (skew <= constraint.maxSkew) return [];
      visitNodesUntil(() => false);
      const domainsAt = () =>
        topology.values.filter((_, other) => enoughDomains && eligible[other] && counts[other] === least);
      const lowest = least === minimum ? (emptiest ??= domainsAt()) : domainsAt();
      return [
        { kind: 'spread-skew', constraint, domain, count, skew, minimum: least, emptiest: lowest, reason: REASON },
      ];
    },
    (row) => (topology.domainOf(row) === NO_DOMAIN ? ONLY_KEY_MISSING : ONLY_SKEW),
  );
}

/** Shared by all placements, which leave `podsByRow` empty. Making them anew costs more than the scoring. */
const scratch = { podsByRow: new Int32Array(0), crowding: new Float64Array(0) };

/** Adds one constraint's part to `scratch.crowding`, which is parallel to the scored rows. */
function addCrowding(
  { domains }: Topology,
  counts: Int32Array,
  byNode: boolean,
  scored: readonly number[],
  weight: number,
  slack: number,
): void {
  const { crowding } = scratch;
  for (let i = 0; i < scored.length; i++) {
    const row = scored[i] ?? 0;
    const domain = domains[row] ?? NO_DOMAIN;
    if (domain !== NO_DOMAIN)
      crowding[i] = (crowding[i] ?? 0) + ((counts[byNode ? row : domain] ?? 0) * weight + slack);
  }
}

/** The least crowded gets the full score. */
function scoresOfCrowding(length: number): number[] {
  const { crowding } = scratch;
  const scores = zeros(length);
  // Math.round is several times slower.
  for (let i = 0; i < length; i++) scores[i] = Math.floor((crowding[i] ?? 0) + 0.5);
  const { min, max } = rangeOf(scores);
  if (max === 0) return scores.fill(MAX_SCORE);
  for (let i = 0; i < length; i++) scores[i] = ((MAX_SCORE * (max + min - (scores[i] ?? 0))) / max) | 0;
  return scores;
}

export const PodTopologySpread: FilterPlugin & ScorePlugin = {
  prepareFilter(cycle) {
    const constraints = spreadConstraintsOf(cycle, 'DoNotSchedule');
    if (constraints.length === 0) return undefined;
    const keyed = hasEveryKey(cycle, constraints);
    return allOf(constraints.map((constraint) => hardConstraint(cycle, constraint, keyed)));
  },

  score(cycle, feasible) {
    const { table, spec, profile } = cycle;
    const constraints = spreadConstraintsOf(cycle, 'ScheduleAnyway');
    if (constraints.length === 0) return undefined;
    const builtIn = !spec.topologySpreadConstraints && !profile.defaultConstraints;
    const keyed: RowTest = builtIn ? EVERY_NODE : hasEveryKey(cycle, constraints);
    const scored = keyed === EVERY_NODE ? feasible : feasible.filter(keyed);
    // The default constraints have one selector.
    const rowsFor = new Map<LabelSelector | undefined, readonly number[]>();

    const { length } = table.nodes;
    if (scratch.crowding.length < length)
      [scratch.podsByRow, scratch.crowding] = [new Int32Array(length), new Float64Array(length)];
    const { podsByRow } = scratch;
    scratch.crowding.fill(0, 0, scored.length);

    for (const constraint of constraints) {
      const { topologyKey, labelSelector, maxSkew } = constraint;
      const topology = table.topology(topologyKey);
      const rows = entryOf(rowsFor, labelSelector, () => matchingRows(cycle, labelSelector));
      if (topologyKey === HOSTNAME_LABEL) {
        for (const row of rows) if (row !== NO_ROW) podsByRow[row] = (podsByRow[row] ?? 0) + 1;
        addCrowding(topology, podsByRow, true, scored, Math.log(scored.length + 2), maxSkew - 1);
        for (const row of rows) if (row !== NO_ROW) podsByRow[row] = 0;
      } else {
        const counts = tallyByDomain(topology, rows, includedNodes(cycle, constraint, keyed));
        addCrowding(topology, counts, false, scored, Math.log(topology.countDomains(scored) + 2), maxSkew - 1);
      }
    }

    const scores = scoresOfCrowding(scored.length);
    let next = 0;
    return scored.length === feasible.length ? scores : feasible.map((row) => (keyed(row) ? (scores[next++] ?? 0) : 0));
  },
};
