import { hasSpread, workloadKey, type ClusterView, type PodRecord, type WorkloadRef } from '@bayplan/cluster';
import { byName, groupBy, type Work } from '@bayplan/common';
import { launchesIn } from '@bayplan/simulator';
import { staysDown, stopsServing, type Casualty, type LostDomain } from '../findings';
import { worstRun, type Basis, type Run, type WorkloadHarm } from '../simulation';
import { replicasNeeded, WorkloadFacts } from '../spread';

/** A casualty, with the cluster after the loss and the replacements that found no node there. */
export interface Aftermath {
  readonly casualty: Casualty;
  readonly view: ClusterView;
  readonly refused: readonly PodRecord[];
}

/** A sure harm outweighs a doubtful one, unless only the doubtful one stops the workload. */
function gravityOf(casualty: Casualty): number {
  const missing = casualty.replicasBefore - casualty.replicasAfter;
  const flags = [stopsServing(casualty), staysDown(casualty), !casualty.doubt];
  return flags.reduce((sum, flag) => sum * 2 + Number(flag), 0) + missing / (casualty.replicasBefore + 1);
}

export const gravestFirst = (a: Casualty, b: Casualty): number =>
  gravityOf(b) - gravityOf(a) || byName(a.workload, b.workload) || byName(a.domain, b.domain);

function aftermathOf(basis: Basis, run: Run, row: WorkloadHarm, pods: Run['pods'], domain: LostDomain) {
  const { namespace, kind, name, replicasBefore, replicasAtWorst, replicasAfter, waiting, preempted } = row;
  const workload = { namespace, kind, name };
  const facts = new WorkloadFacts(basis.before, workload);
  const [needed, stranded] = [replicasNeeded(facts), row.stranded + row.unready];
  const isUnharmed = stranded + waiting + row.unknown === 0 && replicasAtWorst >= Math.min(needed, replicasBefore);
  if (isUnharmed || facts.isPlaceholder || !pods.some(({ pod }) => hasSpread(pod))) return undefined;

  const { view } = run.simulation;
  const refused = pods.flatMap(({ event }) => (event.type === 'refused' ? event.pod : []));
  const isShortOfNodes = row.mayGetNode > 0 && row.mayGetNode === stranded + waiting;
  const isUnchecked = row.unknown > 0 && (stranded + waiting === 0 || replicasAfter < needed);
  const doubt: Casualty['doubt'] = isShortOfNodes ? 'autoscaler' : isUnchecked ? 'unchecked' : undefined;
  const counts = { needed, replicasBefore, replicasAtWorst, replicasAfter, stranded, waiting, preempted };
  return { casualty: { workload, domain: { type: domain.type, name: domain.name }, ...counts, doubt }, view, refused };
}

/**
 * Loses the domain as a what-if does, and keeps each workload's worst outcome over all the orders of events. Orders
 * are chosen to work against the workloads that `caresFor` names. They end once `until` has been seen to hold of all
 * its workloads, which are `workloadKey`s, or after the first.
 */
export function* loseDomain(
  basis: Basis,
  domain: LostDomain,
  caresFor: (workload: WorkloadRef) => boolean,
  until?: 'first' | { readonly workloads: readonly string[]; readonly holds: (casualty: Casualty) => boolean },
) {
  const worst = new Map<string, Aftermath>();
  function* onRun(run: Run): Work<void> {
    const podsOf = groupBy(run.pods, ({ workload }) => workload && workloadKey(workload));
    for (const row of run.workloads) {
      const key = workloadKey(row);
      const [found, known] = [aftermathOf(basis, run, row, podsOf.get(key) ?? [], domain), worst.get(key)];
      if (found && (!known || gravityOf(found.casualty) > gravityOf(known.casualty))) worst.set(key, found);
      yield;
    }
  }
  const isSettled = () =>
    typeof until === 'object' &&
    until.workloads.length > 0 &&
    until.workloads.map((key) => worst.get(key)).every((found) => found && until.holds(found.casualty));
  const { orders, simulation } = yield* worstRun(basis, [{ type: `lose-${domain.type}`, name: domain.name }], {
    caresFor,
    onRun,
    isSettled,
    ...(until === 'first' && { mostEffort: 0 }),
  });
  const aftermaths = [...worst.values()].sort((a, b) => gravestFirst(a.casualty, b.casualty));
  return { aftermaths, ordersTried: orders.tried, newNodes: launchesIn(simulation.events).length };
}
