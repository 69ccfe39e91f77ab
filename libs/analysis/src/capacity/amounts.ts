/** One resource of a node or a group of nodes. */
export interface Amounts {
  allocatable: number;
  requested: number;
  /** The part of `requested` that DaemonSet pods and static pods take. */
  daemonSets: number;
  limits: number;
  /** Not requested, on nodes that take pods. */
  free: number;
  /** The part of `free` that cannot be used, since something else has run out. */
  stranded: number;
  used: number | null;
  /** The allocatable of the nodes whose usage is known. */
  measured: number;
}

export interface AmountsByResource {
  cpuMillis: Amounts;
  memoryBytes: Amounts;
  pods: Amounts;
  extended: Record<string, Amounts>;
}

export const noAmounts = (): Amounts => ({
  allocatable: 0,
  requested: 0,
  daemonSets: 0,
  limits: 0,
  free: 0,
  stranded: 0,
  used: null,
  measured: 0,
});

/** Under Kubernetes' names for the resources. */
export const amountEntries = ({ cpuMillis, memoryBytes, pods, extended }: AmountsByResource): [string, Amounts][] => [
  ['cpu', cpuMillis],
  ['memory', memoryBytes],
  ['pods', pods],
  ...Object.entries(extended),
];

export function amountsFrom(entries: Iterable<readonly [string, Amounts]>): AmountsByResource {
  const { cpu = noAmounts(), memory = noAmounts(), pods = noAmounts(), ...extended } = Object.fromEntries(entries);
  return { cpuMillis: cpu, memoryBytes: memory, pods, extended };
}

function add(total: Amounts, part: Amounts): void {
  total.allocatable += part.allocatable;
  total.requested += part.requested;
  total.daemonSets += part.daemonSets;
  total.limits += part.limits;
  total.free += part.free;
  total.stranded += part.stranded;
  total.measured += part.measured;
  if (part.used !== null) total.used = (total.used ?? 0) + part.used;
}

export function sumAmounts(parts: readonly AmountsByResource[]): AmountsByResource {
  const totals = new Map<string, Amounts>();
  for (const part of parts) {
    for (const [resource, amounts] of amountEntries(part)) {
      const total = totals.get(resource);
      if (total) add(total, amounts);
      else totals.set(resource, { ...amounts });
    }
  }
  return amountsFrom(totals);
}
