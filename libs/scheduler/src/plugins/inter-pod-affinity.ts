import { NO_ROW, type BoundPods, type PodAffinityTerm, type PodRecord, type PodSpec } from '@bayplan/cluster';
import { byName, groupBy, memoise } from '@bayplan/common';
import {
  boundPodsMatchingTerm,
  opinionatedGroups,
  preferredTerms,
  requiredTerms,
  termMatches,
  type TermOwner,
} from '../framework/affinity-terms';
import type { Cycle } from '../framework/cycle';
import { NO_CHANGE } from '../framework/node-change';
import { NO_DOMAIN, type Topology } from '../framework/node-table';
import { allOf, always, byPods, type Filter, type FilterPlugin, type ScorePlugin } from '../framework/plugin';
import { MAX_SCORE, rangeOf, zeros } from '../framework/scores';
import type { Refusal } from '../framework/refusal';

const REASONS = {
  'pod-affinity': "node(s) didn't match pod affinity rules",
  'pod-anti-affinity': "node(s) didn't match pod anti-affinity rules",
  'existing-anti-affinity': "node(s) didn't satisfy existing pods anti-affinity rules",
};

/** A term, and the pods that bring it to bear on their domains. */
interface Influence {
  readonly term: PodAffinityTerm;
  readonly pods: readonly BoundPods[];
}

const allIn = (sets: readonly BoundPods[]) => sets.flatMap(({ pods }) => pods);

function domainOfPod(cycle: Cycle, topology: Topology, pod: PodRecord): number {
  const row = cycle.rowOfPod(pod);
  return row === undefined ? NO_DOMAIN : topology.domainOf(row);
}

/** The pods in each domain that has any. */
function occupancy(cycle: Cycle, term: PodAffinityTerm, pods: readonly PodRecord[]) {
  const topology = cycle.table.topology(term.topologyKey);
  const occupants = groupBy(pods, (pod) => domainOfPod(cycle, topology, pod));
  occupants.delete(NO_DOMAIN);
  return { topology, occupants };
}

/** A pod must meet these without the nominated pods too, so those never help. */
function attractions(cycle: Cycle): Filter[] {
  const { view, pod, spec } = cycle;
  const terms = requiredTerms(spec.affinity?.podAffinity);
  if (!terms[0]) return [];
  const meetsAll = (other: PodRecord) => terms.every((term) => termMatches(view, term, pod, other));
  const pods = allIn(boundPodsMatchingTerm(view, terms[0], pod)).filter(meetsAll);
  const occupancies = terms.map((term) => ({ term, ...occupancy(cycle, term, pods) }));
  const counted = occupancies.flatMap(({ occupants }) => [...occupants.values()].flat());
  // Without this exception, a group of pods that are drawn to one another could never start.
  const isFirstWithout = (removed: ReadonlySet<PodRecord>) =>
    counted.every((other) => removed.has(other)) && meetsAll(pod);
  const isFirst = isFirstWithout(NO_CHANGE.removed);
  return occupancies.map(({ term, topology, occupants }) =>
    byPods(
      (row) => (isFirst ? topology.domainOf(row) !== NO_DOMAIN : occupants.has(topology.domainOf(row))),
      (row, { removed }) => {
        const at = topology.domainOf(row);
        const isMet = occupants.get(at)?.some((other) => !removed.has(other));
        if (isMet || (at !== NO_DOMAIN && isFirstWithout(removed))) return [];
        return [{ kind: 'pod-affinity', term, domain: topology.values[at], reason: REASONS['pod-affinity'] }];
      },
      always(REASONS['pod-affinity']),
    ),
  );
}

/** The first by name is the one to report, so that the order of the input does not show. */
const inNameOrder = (pods: readonly PodRecord[]) => (pods.length > 1 ? sortedByName(pods) : pods);
const sortedByName = memoise((pods: readonly PodRecord[]) => pods.toSorted(byName));

/** `repels` tells which nominated pods the term is about. */
function repulsion(
  cycle: Cycle,
  kind: 'pod-anti-affinity' | 'existing-anti-affinity',
  influence: Influence,
  repels: (nominee: PodRecord) => boolean = () => false,
): Filter {
  const topology = cycle.table.topology(influence.term.topologyKey);
  const isTaken = new Uint8Array(topology.values.length);
  for (const row of cycle.rowsOfPods(influence.pods, 'all')) {
    const domain = row === NO_ROW ? NO_DOMAIN : topology.domainOf(row);
    if (domain !== NO_DOMAIN) isTaken[domain] = 1;
  }
  // Who is there is asked only to explain a refusal.
  let occupants: ReadonlyMap<number, PodRecord[]> | undefined;
  return byPods(
    (row) => {
      const domain = topology.domainOf(row);
      return domain === NO_DOMAIN || isTaken[domain] === 0;
    },
    (row, { added, removed }): Refusal[] => {
      const at = topology.domainOf(row);
      occupants ??= occupancy(cycle, influence.term, allIn(influence.pods)).occupants;
      const [bound, domain] = [occupants.get(at), topology.values[at]];
      const other = (bound && inNameOrder(bound).find((pod) => !removed.has(pod))) ?? added.find(repels);
      return other && domain !== undefined
        ? [{ kind, term: influence.term, domain, other, reason: REASONS[kind] }]
        : [];
    },
    always(REASONS[kind]),
  );
}

const termsAgainst = ({ view, pod }: Cycle, other: TermOwner) =>
  requiredTerms(other.spec.affinity?.podAntiAffinity).filter((term) => termMatches(view, term, other, pod));

const weightedTerms = ({ affinity }: PodSpec) => [
  ...preferredTerms(affinity?.podAffinity).map(({ weight, podAffinityTerm: term }) => ({ term, weight })),
  ...preferredTerms(affinity?.podAntiAffinity).map(({ weight, podAffinityTerm: term }) => ({ term, weight: -weight })),
];

function weightedInfluences(cycle: Cycle): (Influence & { weight: number })[] {
  const { view, pod, spec, profile } = cycle;
  const own = weightedTerms(spec).map((rule) => ({ ...rule, pods: boundPodsMatchingTerm(view, rule.term, pod) }));
  if (own.length === 0 && profile.ignorePreferredTermsOfExistingPods) return [];
  const theirs = opinionatedGroups(view, pod).flatMap((group) => {
    const weight = profile.hardPodAffinityWeight;
    const hard = weight > 0 ? requiredTerms(group.spec.affinity?.podAffinity).map((term) => ({ term, weight })) : [];
    return [...hard, ...weightedTerms(group.spec)]
      .filter(({ term }) => termMatches(view, term, group, pod))
      .map((rule) => ({ ...rule, pods: [view.podsOfGroup(group)] }));
  });
  return [...own, ...theirs];
}

export const InterPodAffinity: FilterPlugin & ScorePlugin = {
  prepareFilter(cycle) {
    const { view, pod, spec } = cycle;
    const filters = [
      ...attractions(cycle),
      ...requiredTerms(spec.affinity?.podAntiAffinity).map((term) =>
        repulsion(cycle, 'pod-anti-affinity', { term, pods: boundPodsMatchingTerm(view, term, pod) }, (nominee) =>
          termMatches(view, term, pod, nominee),
        ),
      ),
      ...opinionatedGroups(view, pod).flatMap((group) =>
        termsAgainst(cycle, group).map((term) =>
          repulsion(cycle, 'existing-anti-affinity', { term, pods: [view.podsOfGroup(group)] }),
        ),
      ),
    ];
    // Upstream skips the plugin here, before it has looked at the nominated pods.
    if (filters.length === 0) return undefined;
    const ofNominees = [...cycle.nominees.values()]
      .flat()
      .flatMap((nominee) =>
        termsAgainst(cycle, nominee).map((term) =>
          repulsion(cycle, 'existing-anti-affinity', { term, pods: [] }, (other) => other === nominee),
        ),
      );
    return allOf([...filters, ...ofNominees]);
  },

  score(cycle, feasible) {
    const credits = new Map<Topology, Int32Array>();
    for (const { term, pods, weight } of weightedInfluences(cycle)) {
      const topology = cycle.table.topology(term.topologyKey);
      let byDomain = credits.get(topology);
      for (const row of cycle.rowsOfPods(pods, 'all')) {
        const domain = row === NO_ROW ? NO_DOMAIN : topology.domainOf(row);
        if (domain === NO_DOMAIN) continue;
        if (!byDomain) credits.set(topology, (byDomain = new Int32Array(topology.values.length)));
        byDomain[domain] = (byDomain[domain] ?? 0) + weight;
      }
    }
    if (credits.size === 0) return undefined;
    const scores = zeros(feasible.length);
    for (const [{ domains }, byDomain] of credits) {
      for (let i = 0; i < feasible.length; i++) {
        const domain = domains[feasible[i] ?? 0] ?? NO_DOMAIN;
        if (domain !== NO_DOMAIN) scores[i] = (scores[i] ?? 0) + (byDomain[domain] ?? 0);
      }
    }
    const { min, max } = rangeOf(scores);
    if (max === min) return 0;
    // Upstream divides first, in floating point: 100 × (29 / 100) truncates to 28.
    for (let i = 0; i < scores.length; i++) scores[i] = (MAX_SCORE * (((scores[i] ?? 0) - min) / (max - min))) | 0;
    return scores;
  },
};
