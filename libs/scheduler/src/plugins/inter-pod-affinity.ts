import { byName, type PodAffinityTerm, type PodRecord, type PodSpec } from '@bayplan/cluster';
import { opinionatedPods, podsMatchingTerm, preferredTerms, requiredTerms, termMatches } from '../affinity-terms';
import type { Cycle } from '../cycle';
import { NO_DOMAIN, type Topology } from '../node-table';
import { allOf, MAX_SCORE, rangeOf, rescale, type Filter, type FilterPlugin, type ScorePlugin } from '../plugin';
import type { Refusal } from '../refusal';

const REASONS = {
  'pod-affinity': "node(s) didn't match pod affinity rules",
  'pod-anti-affinity': "node(s) didn't match pod anti-affinity rules",
  'existing-anti-affinity': "node(s) didn't satisfy existing pods anti-affinity rules",
};

/** A term, and the pods that bring it to bear on their domains. */
interface Influence {
  readonly term: PodAffinityTerm;
  readonly pods: readonly PodRecord[];
}

function domainOfPod(cycle: Cycle, topology: Topology, pod: PodRecord): number {
  const row = cycle.rowOfPod(pod);
  return row === undefined ? NO_DOMAIN : topology.domainOf(row);
}

/** One of the pods in each domain: the first by name, so that the order of the input does not show. */
function occupancy(cycle: Cycle, { term, pods }: Influence) {
  const topology = cycle.table.topology(term.topologyKey);
  const occupants = new Map<number, PodRecord>();
  for (const pod of pods) {
    const domain = domainOfPod(cycle, topology, pod);
    const known = occupants.get(domain);
    if (domain !== NO_DOMAIN && (!known || byName(pod, known) < 0)) occupants.set(domain, pod);
  }
  return { topology, occupants };
}

function attractions(cycle: Cycle): Filter[] {
  const { view, pod, spec } = cycle;
  const terms = requiredTerms(spec.affinity?.podAffinity);
  if (!terms[0]) return [];
  const meetsAll = (other: PodRecord) => terms.every((term) => termMatches(view, term, pod, other));
  const pods = podsMatchingTerm(view, terms[0], pod).filter(meetsAll);
  const occupancies = terms.map((term) => ({ term, ...occupancy(cycle, { term, pods }) }));
  // Without this exception, a group of pods that are drawn to one another could never start.
  const isFirst = occupancies.every(({ occupants }) => occupants.size === 0) && meetsAll(pod);
  return occupancies.map(({ term, topology, occupants }) => ({
    admits: (row) => (isFirst ? topology.domainOf(row) !== NO_DOMAIN : occupants.has(topology.domainOf(row))),
    refusals: (row) => [
      { kind: 'pod-affinity', term, domain: topology.values[topology.domainOf(row)], reason: REASONS['pod-affinity'] },
    ],
  }));
}

function repulsion(cycle: Cycle, kind: 'pod-anti-affinity' | 'existing-anti-affinity', influence: Influence): Filter {
  const { topology, occupants } = occupancy(cycle, influence);
  return {
    admits: (row) => !occupants.has(topology.domainOf(row)),
    refusals(row): Refusal[] {
      const [other, domain] = [occupants.get(topology.domainOf(row)), topology.values[topology.domainOf(row)] ?? ''];
      return other ? [{ kind, term: influence.term, domain, other, reason: REASONS[kind] }] : [];
    },
  };
}

const weightedTerms = ({ affinity }: PodSpec) => [
  ...preferredTerms(affinity?.podAffinity).map(({ weight, podAffinityTerm: term }) => ({ term, weight })),
  ...preferredTerms(affinity?.podAntiAffinity).map(({ weight, podAffinityTerm: term }) => ({ term, weight: -weight })),
];

function weightedInfluences(cycle: Cycle): (Influence & { weight: number })[] {
  const { view, pod, spec, profile } = cycle;
  const own = weightedTerms(spec).map((rule) => ({ ...rule, pods: podsMatchingTerm(view, rule.term, pod) }));
  if (own.length === 0 && profile.ignorePreferredTermsOfExistingPods) return [];
  const theirs = opinionatedPods(view, pod.namespace, 'all').flatMap(({ sample, pods }) => {
    const weight = profile.hardPodAffinityWeight;
    const hard = weight > 0 ? requiredTerms(sample.spec.affinity?.podAffinity).map((term) => ({ term, weight })) : [];
    return [...hard, ...weightedTerms(sample.spec)]
      .filter(({ term }) => termMatches(view, term, sample, pod))
      .map((rule) => ({ ...rule, pods }));
  });
  return [...own, ...theirs];
}

export const InterPodAffinity: FilterPlugin & ScorePlugin = {
  prepareFilter(cycle) {
    const { view, pod, spec } = cycle;
    const filters = [
      ...attractions(cycle),
      ...requiredTerms(spec.affinity?.podAntiAffinity).map((term) =>
        repulsion(cycle, 'pod-anti-affinity', { term, pods: podsMatchingTerm(view, term, pod) }),
      ),
      ...opinionatedPods(view, pod.namespace, 'repelling').flatMap(({ sample, pods }) =>
        requiredTerms(sample.spec.affinity?.podAntiAffinity)
          .filter((term) => termMatches(view, term, sample, pod))
          .map((term) => repulsion(cycle, 'existing-anti-affinity', { term, pods })),
      ),
    ];
    return allOf(filters);
  },

  prepareScore(cycle) {
    const credits = new Map<Topology, Float64Array>();
    for (const { term, pods, weight } of weightedInfluences(cycle)) {
      const topology = cycle.table.topology(term.topologyKey);
      for (const pod of pods) {
        const domain = domainOfPod(cycle, topology, pod);
        if (domain === NO_DOMAIN) continue;
        let byDomain = credits.get(topology);
        if (!byDomain) credits.set(topology, (byDomain = new Float64Array(topology.values.length)));
        byDomain[domain] = (byDomain[domain] ?? 0) + weight;
      }
    }
    if (credits.size === 0) return undefined;
    const ledgers = [...credits].map(([topology, byDomain]) => ({ topology, byDomain }));
    return {
      score(row) {
        let credit = 0;
        for (const { topology, byDomain } of ledgers) {
          const domain = topology.domainOf(row);
          if (domain !== NO_DOMAIN) credit += byDomain[domain] ?? 0;
        }
        return credit;
      },
      normalise(scores) {
        const { min, max } = rangeOf(scores);
        // Upstream divides first, in floating point: 100 × (29 / 100) truncates to 28.
        rescale(scores, (credit) => (max > min ? Math.trunc(MAX_SCORE * ((credit - min) / (max - min))) : 0));
      },
    };
  },
};
