import { formatResource, formatResourceLoad, listed, resourceNoun } from '@bayplan/format';
import { describeRequest, type Refusal } from '@bayplan/scheduler';
import type { Predicate } from './predicate';

export type Shortage = Refusal & { kind: 'resource' };

/** From this share on, the pod's own request would say nothing new. */
const NEARLY_FULL = 0.9;

function wantedBy({ resource, asked, spec }: Shortage): string {
  if (resource === 'pods') return 'pod';
  const origin = describeRequest(spec, resource);
  return `${formatResource(resource, asked)}${origin ? `, ${origin}` : ''}`;
}

const loadOf = ({ resource, requested, allocatable }: Shortage) =>
  resource === 'pods'
    ? `${requested} of ${allocatable} pod slots taken`
    : `${formatResourceLoad(resource, requested, allocatable)} requested`;

const isPlainlyFull = ({ resource, requested, allocatable, spec }: Shortage) =>
  requested >= NEARLY_FULL * allocatable && !describeRequest(spec, resource);

const firstOfEach = (shortages: readonly Shortage[]) =>
  shortages.filter(({ resource }, i) => shortages.findIndex((other) => other.resource === resource) === i);

/** Where emptying the node would not help. */
function ofSize(shortages: readonly Shortage[]): Predicate | undefined {
  const beyond = shortages.filter(({ resource, asked, allocatable }) => resource !== 'pods' && asked > allocatable);
  const worst = beyond.find(({ allocatable }) => allocatable === 0) ?? beyond[0];
  if (!worst) return undefined;
  const { resource, allocatable } = worst;
  return allocatable === 0
    ? ['have', `no ${resourceNoun(resource)}`]
    : ['be', `too small for ${wantedBy(worst)}`, `${formatResource(resource, allocatable, 'down')} allocatable`];
}

/** The same words for all, whatever each node lacks. */
function fullness(nodes: readonly (readonly Shortage[])[]): string {
  if (nodes.length === 1 && nodes.flat().every(isPlainlyFull)) return 'full';
  const [wanted, other] = new Set(nodes.map((shortages) => listed(shortages.map(wantedBy))));
  return other === undefined ? `too full for another ${wanted}` : 'too full';
}

/** One predicate for each node, however many resources it was short of, and for however many pods. */
export function shortagePredicates(byNode: ReadonlyMap<string, readonly Shortage[]>): Map<string, Predicate> {
  const nodes = [...byNode].map(([node, all]) => ({ node, small: ofSize(all), shortages: firstOfEach(all) }));
  const rest = fullness(nodes.filter(({ small }) => !small).map(({ shortages }) => shortages));
  return new Map(nodes.map(({ node, small, shortages }) => [node, small ?? ['be', rest, ...shortages.map(loadOf)]]));
}
