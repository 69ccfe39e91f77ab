import {
  classOf,
  instanceTypeOf,
  isSpot,
  labelOf,
  poolOf,
  priorityOf,
  requestedBy,
  toResources,
  zoneOf,
  type ClusterView,
  type NodeLoad,
  type NodeRecord,
  type Resources,
  type UsageSample,
} from '@bayplan/cluster';
import { compareText, groupBy, memoise } from '@bayplan/common';
import type { JudgedFinding } from '../findings';
import { compareKubelets } from '../upgrades';
import { basisOfSample } from '../usage';
import { matcherOf, suggestSelectors, type MapFilter } from './filter';
import { risksOf } from './risk';

const LABEL_PREFIX = 'label:';

function valueFor(grouping: string): (node: NodeRecord) => string | undefined {
  if (grouping.startsWith(LABEL_PREFIX)) return (node) => labelOf(node.labels, grouping.slice(LABEL_PREFIX.length));
  return grouping === 'zone' ? zoneOf : grouping === 'pool' ? poolOf : instanceTypeOf;
}

/** The distinct values in order, with null last, and each node's index into them. */
function dictionaryOf(values: readonly (string | undefined)[], compare = compareText) {
  // Sorting puts undefined last.
  const distinct = [...new Set(values)].sort((a, b) => compare(a ?? '', b ?? ''));
  const indexes = new Map(distinct.map((value, index) => [value, index]));
  return { names: distinct.map((value) => value ?? null), column: values.map((value) => indexes.get(value) ?? 0) };
}

const labelKeysOf = memoise((nodes: readonly NodeRecord[]) => {
  const keys = new Set<string>();
  for (const { labels } of nodes) for (const key of Object.keys(labels)) keys.add(key);
  return [...keys].sort();
});

/** What placeholders request is room that is kept on purpose, and no waste. */
const workingRequestsOf = memoise(({ pods, requested }: NodeLoad): Resources => {
  const placeholders = pods.filter((pod) => priorityOf(pod) < 0);
  const { cpuMillis, memoryBytes } = toResources(requested);
  return {
    cpuMillis: cpuMillis - requestedBy(placeholders, 'cpu'),
    memoryBytes: memoryBytes - requestedBy(placeholders, 'memory'),
  };
});

function wasteOf(allocatable: Resources, load: NodeLoad, used: Resources | undefined): number | null {
  if (!used || allocatable.cpuMillis === 0 || allocatable.memoryBytes === 0) return null;
  const requested = workingRequestsOf(load);
  const idle = (resource: keyof Resources) => Math.max(0, requested[resource] - used[resource]) / allocatable[resource];
  return Number(((idle('cpuMillis') + idle('memoryBytes')) / 2).toFixed(3));
}

const columnsOf = <Amount>(amounts: readonly Record<keyof Resources, Amount>[]) => ({
  cpuMillis: amounts.map(({ cpuMillis }) => cpuMillis),
  memoryBytes: amounts.map(({ memoryBytes }) => memoryBytes),
});

const UNKNOWN_USAGE = { cpuMillis: null, memoryBytes: null };

/** Every node's figures, an array to a field, which keeps 5,000 of them small. */
export function* mapNodes(
  view: ClusterView,
  usage: UsageSample | undefined,
  findings: readonly JudgedFinding[],
  query: MapFilter & { readonly groupBy: string },
) {
  const nodes = view.nodes();
  const matcher = matcherOf(view, query);
  const risks = yield* risksOf(view, findings, query.visible);
  const atRisk = groupBy(risks.pods, ([pod, severity]) => (severity === 'info' ? undefined : pod.node));
  const rows = [];
  for (const node of nodes) {
    const load = view.load(node.name);
    const [allocatable, requested] = [toResources(node.allocatable), toResources(load.requested)];
    const used = usage?.nodes.get(node.name);
    const waste = wasteOf(allocatable, load, used);
    rows.push({ allocatable, requested, used, waste, pods: load.pods.length, matching: matcher.count(node) });
    yield;
  }
  const groups = dictionaryOf(nodes.map(valueFor(query.groupBy)));
  const blocks = dictionaryOf(nodes.map(query.groupBy === 'pool' ? zoneOf : poolOf));
  const instanceTypes = dictionaryOf(nodes.map(instanceTypeOf));
  const kubeletVersions = dictionaryOf(
    nodes.map(({ kubeletVersion }) => kubeletVersion),
    (a, b) => compareKubelets(b, a) || compareText(a, b),
  );
  return {
    groups: groups.names,
    blocks: blocks.names,
    instanceTypes: instanceTypes.names,
    kubeletVersions: kubeletVersions.names,
    nodes: {
      name: nodes.map(({ name }) => name),
      group: groups.column,
      block: blocks.column,
      ready: nodes.map(({ ready }) => ready),
      cordoned: nodes.map(({ cordoned }) => cordoned),
      class: nodes.map(classOf),
      spot: nodes.map(isSpot),
      instanceType: instanceTypes.column,
      kubeletVersion: kubeletVersions.column,
      allocatable: columnsOf(rows.map((row) => row.allocatable)),
      requested: columnsOf(rows.map((row) => row.requested)),
      used: columnsOf<number | null>(rows.map((row) => row.used ?? UNKNOWN_USAGE)),
      waste: rows.map((row) => row.waste),
      risk: nodes.map(({ name }) => risks.nodes.get(name) ?? null),
      pods: rows.map((row) => row.pods),
      podsAtRisk: nodes.map(({ name }) => atRisk.get(name)?.length ?? 0),
      matching: rows.map((row) => row.matching),
    },
    suggestedSelectors: suggestSelectors(view, query),
    usageBasis: basisOfSample(usage),
    nodeLabels: labelKeysOf(nodes),
  };
}
