import { classOf, toResources, type ClusterView, type Resources, type UsageSample } from '@bayplan/cluster';
import { EVERY_NAMESPACE } from '@bayplan/common';
import { packNode } from '../capacity';
import type { JudgedFinding } from '../findings';
import { describePod, othersOn } from '../inventory';
import { basisOfSample } from '../usage';
import type { MapFilter } from './filter';
import { describerOfPods } from './pods-on-nodes';

interface Basis {
  readonly usage: UsageSample | undefined;
  readonly findings: readonly JudgedFinding[];
  /** Of the whole cluster. It decides when a node has run out. */
  readonly typicalPod: Resources;
}

/** The pods of some nodes with their usage, and the room that they leave, as Capacity counts it. */
export function* packedNodes(
  view: ClusterView,
  { usage, findings, typicalPod }: Basis,
  query: MapFilter & { readonly nodes: readonly string[] },
) {
  const describe = yield* describerOfPods(view, findings, query);
  const { visible = EVERY_NAMESPACE } = query;
  const items = [];
  for (const node of query.nodes.flatMap((name) => view.node(name) ?? [])) {
    const load = view.load(node.name);
    const { cpuMillis, memoryBytes, exhausted } = packNode(node, load, typicalPod);
    const part = (name: 'free' | 'stranded') => ({ cpuMillis: cpuMillis[name], memoryBytes: memoryBytes[name] });
    const room = { allocatable: toResources(node.allocatable), free: part('free'), stranded: part('stranded') };
    items.push({
      node: node.name,
      room: classOf(node) === 'regular' ? { ...room, exhausted } : null,
      others: othersOn(view, node.name, visible, usage),
      pods: load.pods
        .filter(({ namespace }) => visible.has(namespace))
        .map((pod) => ({ ...describe(pod, node), used: describePod(view, pod, usage).used })),
    });
    yield;
  }
  return { items, usageBasis: basisOfSample(usage) };
}
