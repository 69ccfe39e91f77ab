// The versions of kube-scheduler that count a bound pod otherwise than `NodeLoad` does.
import {
  addInto,
  maxInto,
  paddedRequests,
  PADDING,
  podRequests,
  sumRequests,
  type NodeLoad,
  type PodSpec,
  type ResourceList,
} from '@bayplan/cluster';
import { isIdentical, memoise, roundUp } from '@bayplan/common';
import type { Recount } from './load-figures';
import { amountOf } from './resources';

/** What a version counts for a bound pod, less the usual figure. */
interface Correction {
  readonly requested: ResourceList;
  readonly padded: ResourceList;
}

/** Null for a pod that is counted as usual. */
export type Accounting = (spec: PodSpec) => Correction | null;

const difference = (counted: ResourceList, usual: ResourceList): ResourceList =>
  Object.fromEntries(
    Object.keys(usual).map((name) => [name, roundUp(amountOf(counted, name)) - amountOf(usual, name)]),
  );

/** Up to 1.31, NodeResourcesFit's score takes a bound pod's sidecars to end before its containers start. */
export const SIDECARS_AS_INIT: Accounting = memoise((spec: PodSpec) => {
  const { containers, initContainers = [], overhead } = spec;
  if (!initContainers.some(({ sidecar }) => sidecar)) return null;
  const [total, sidecars] = [{}, {}];
  for (const { requests } of containers) addInto(total, { ...PADDING, ...requests });
  for (const { requests, sidecar } of initContainers) {
    // It pads the sum with the earlier sidecars, and not each container.
    maxInto(total, { ...PADDING, ...addInto(sidecar ? sidecars : { ...sidecars }, requests) });
  }
  return { requested: {}, padded: difference(addInto(total, overhead), paddedRequests(spec)) };
});

/** From 1.37, a resize that moves resources from one container to another is not counted in both. */
export const LARGEST_SUM: Accounting = memoise((spec: PodSpec) => {
  if (!spec.resizingSum) return null;
  const requested = difference(sumRequests(spec, { byLargestSum: true }), podRequests(spec));
  return { requested, padded: requested };
});

function correct(load: NodeLoad, accounting: Accounting): NodeLoad {
  const corrections = load.pods.flatMap(({ spec }) => accounting(spec) ?? []);
  if (corrections.length === 0) return load;
  const requested = { ...load.requested };
  const padded = { cpu: load.paddedCpuMillis, memory: load.paddedMemoryBytes };
  for (const correction of corrections) {
    addInto(requested, correction.requested);
    addInto(padded, correction.padded);
  }
  return { ...load, requested, paddedCpuMillis: padded.cpu, paddedMemoryBytes: padded.memory };
}

/** It remembers each row's last answer, since a placement reads thousands of loads and changes one. */
export function recountBy(accounting: Accounting, rows: number): Recount {
  const [asked, answers] = [new Array<NodeLoad>(rows), new Array<NodeLoad>(rows)];
  return (load, row) => {
    const known = answers[row];
    if (known && isIdentical(asked[row], load)) return known;
    asked[row] = load;
    return (answers[row] = correct(load, accounting));
  };
}
