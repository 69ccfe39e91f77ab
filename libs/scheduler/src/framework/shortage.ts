import { podRequests, sumRequests, type PodRecord, type PodSpec } from '@bayplan/cluster';
import { memoise, roundUp, sumOf } from '@bayplan/common';
import { formatAmount, formatResourceLoad, formatRoom, listed, resourceNoun } from '@bayplan/format';
import { amountOf } from './resources';

/** A node has too little of a resource left. */
export interface Shortage {
  /** `pods` for pod slots. */
  readonly resource: string;
  readonly asked: number;
  readonly requested: number;
  readonly allocatable: number;
  /** The refused pod's, and the pods on the node. They tell where the figures come from. */
  readonly spec: PodSpec;
  readonly holders: readonly PodRecord[];
}

/** What a pod asks for beyond what it needs once it has started. The scheduler keeps that reserved all its life. */
const startupExcess = memoise((spec: PodSpec) => {
  const sidecars = spec.initContainers?.filter(({ sidecar }) => sidecar);
  const [whole, running] = [sumRequests(spec, {}), sumRequests({ ...spec, initContainers: sidecars }, {})];
  return (resource: string) => amountOf(whole, resource) - amountOf(running, resource);
});

/** Why the pod's request is not the sum of its containers', which is the figure that its author has in mind. */
export function describeRequest(spec: PodSpec, resource: string): string | undefined {
  if (!spec.initContainers && !spec.overhead && !spec.podRequests) return undefined;
  const total = amountOf(podRequests(spec), resource);
  const part = (amount: number) => (amount < total ? `${formatAmount(resource, amount)} ` : '');
  const asking = (spec.initContainers ?? []).filter(({ requests }) => amountOf(requests, resource) > 0);
  const sidecars = asking.filter(({ sidecar }) => sidecar);
  const ofSidecars = roundUp(sumOf(sidecars, ({ requests }) => amountOf(requests, resource)));
  const [largest] = asking
    .filter(({ sidecar }) => !sidecar)
    .sort((a, b) => amountOf(b.requests, resource) - amountOf(a.requests, resource));
  const overhead = amountOf(spec.overhead ?? {}, resource);
  const isPodLevel = spec.podRequests?.[resource] !== undefined;
  const byInit = largest !== undefined && startupExcess(spec)(resource) > 0;
  const parts = [
    isPodLevel && 'set for the whole pod',
    byInit && `${part(amountOf(largest.requests, resource))}for its init container ${largest.name}`,
    !isPodLevel &&
      !byInit &&
      sidecars.length > 0 &&
      `${part(ofSidecars)}for its ${sidecars.length === 1 ? 'sidecar' : 'sidecars'} ${listed(sidecars.map(({ name }) => name))}`,
    overhead > 0 && `${part(overhead)}for its runtime's overhead`,
  ].filter((part) => part !== false);
  return parts.length > 0 ? listed(parts) : undefined;
}

const aside = (text: string | false | undefined) => (text ? ` (${text})` : '');

/** It reads on from the node's name. */
export function describeShortage({ resource, asked, requested, allocatable, spec, holders }: Shortage): string {
  if (resource === 'pods') return `has no pod slot left (${requested} of ${allocatable} taken)`;
  const wish = `the pod asks for ${formatAmount(resource, asked)}${aside(describeRequest(spec, resource))}`;
  if (allocatable === 0) return `has no ${resourceNoun(resource)}, and ${wish}`;
  // Where the whole node is too small, its pods need not be read.
  const reserved = sumOf(asked > allocatable ? [] : holders, (pod) =>
    pod.spec.initContainers ? startupExcess(pod.spec)(resource) : 0,
  );
  const isDecisive = asked <= allocatable - requested + reserved;
  const why = aside(isDecisive && `${formatRoom(resource, reserved)} of it only for init containers`);
  return `has ${formatResourceLoad(resource, requested, allocatable)} requested${why}, and ${wish}`;
}
