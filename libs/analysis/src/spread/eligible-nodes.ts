import { isEligible, rosterOf, type ClusterView, type NodeRecord, type PodSpec } from '@bayplan/cluster';
import { isIdentical, memoise } from '@bayplan/common';
import type { Topology } from './topology';

const MAX_REMEMBERED = 256;

/** Specs that agree on this have the same eligible nodes, and most of a cluster's specs do. */
const constraintsOf = memoise(({ nodeSelector, affinity, tolerations }: PodSpec) =>
  JSON.stringify([nodeSelector, affinity?.nodeAffinity?.requiredDuringSchedulingIgnoredDuringExecution, tolerations]),
);

const knownAmong = memoise((_nodes: readonly NodeRecord[]) => new Map<string, readonly NodeRecord[]>());
const domainsAmong = memoise((_nodes: readonly NodeRecord[]) => new Map<string, ReadonlySet<string>>());

/** By constraints, what was last found for each row. A trial's nodes differ from the last one's in a few rows. */
const lastAmong = memoise(
  (_roster: readonly NodeRecord[]) => new Map<string, { nodes: readonly NodeRecord[]; flags: Uint8Array }>(),
);

function eligibleOf(nodes: readonly NodeRecord[], spec: PodSpec): NodeRecord[] {
  const known = lastAmong(rosterOf(nodes));
  const { nodes: before = [], flags = new Uint8Array(nodes.length) } = known.get(constraintsOf(spec)) ?? {};
  nodes.forEach((node, row) => {
    if (!isIdentical(node, before[row])) flags[row] = Number(isEligible(spec, node));
  });
  if (known.size >= MAX_REMEMBERED) known.clear();
  known.set(constraintsOf(spec), { nodes, flags });
  return nodes.filter((_, row) => flags[row] === 1);
}

/** By name. It is the same array until a node changes. */
export const eligibleNodes = (view: ClusterView, spec: PodSpec): readonly NodeRecord[] =>
  eligibleAmong(view.nodes(), spec);

export function eligibleAmong(nodes: readonly NodeRecord[], spec: PodSpec): readonly NodeRecord[] {
  const cache = knownAmong(nodes);
  let eligible = cache.get(constraintsOf(spec));
  if (eligible) return eligible;
  eligible = eligibleOf(nodes, spec);
  // Where all are, whatever is cached for the view's own array serves too.
  if (eligible.length === nodes.length) eligible = nodes;
  cache.set(constraintsOf(spec), eligible);
  return eligible;
}

/** Cached for as long as the array lives. */
export function domainsOf(nodes: readonly NodeRecord[], topology: Topology): ReadonlySet<string> {
  const cache = domainsAmong(rosterOf(nodes));
  let domains = cache.get(topology.key);
  if (domains) return domains;
  const found = new Set(nodes.map((node) => topology.domainOf(node)));
  found.delete(undefined);
  cache.set(topology.key, (domains = found as Set<string>));
  return domains;
}
