import { zoneOf, type ClusterView } from '@bayplan/cluster';
import { EVERY_NAMESPACE, type NamespaceSet } from '@bayplan/common';
import { agree, listed } from '@bayplan/format';
import { isAtLeast, type Severity } from '../findings';
import { inChosen, namespacesIn, runsPodOf } from '../inventory';
import { objectivesAmong, stateOf } from '../survival';
import { BY_ZONE, domainsOf, WorkloadFacts } from '../spread';
import type { Ranking, RankingContext, RiskItem } from './rank';
import { titleOf } from './wording';

/** The state of a cluster, in a sentence. */
export interface ClusterVerdict {
  readonly message: string;
  /** Null is green: nothing needs attention, and no single loss would keep a replicated workload down. */
  readonly severity: Severity | null;
  readonly findingId: string | null;
}

const mayLast = (item: RiskItem) =>
  'concerns' in item && item.concerns.some(({ outlook }) => outlook !== undefined && outlook !== 'comes-back');

function hasReplicatedWorkload(view: ClusterView, chosen: NamespaceSet): boolean {
  return view.workloads().some((workload) => {
    if (!chosen.has(workload.namespace)) return false;
    const facts = new WorkloadFacts(view, workload);
    return facts.wantedReplicas > 1 && facts.placement.hasSpread && !facts.isPlaceholder;
  });
}

/** What keeps the verdict from being green although no item needs attention. */
function reservationsOf({ view, survival, chosen = EVERY_NAMESPACE }: RankingContext): string | undefined {
  if (!chosen.isAll && namespacesIn(view, chosen).length === 0) return `The cluster has nothing${inChosen(chosen)}.`;
  if (view.info?.missingPods) return 'Nothing needs attention among the pods that this file has.';
  const unknown = objectivesAmong(survival.objectives, chosen)
    .filter((result) => stateOf(result) === 'unknown')
    .map(({ objective }) => objective.name);
  if (unknown.length > 0)
    return `Whether the ${agree(unknown.length, 'objective', 'objectives')} ${listed(unknown)} ${agree(unknown.length, 'holds', 'hold')} is not known.`;
  const pressed = view
    .nodes()
    .find(
      ({ name, ready, pressures }) => ready && pressures?.length && (chosen.isAll || runsPodOf(view, name, chosen)),
    );
  if (pressed) return `${pressed.name} has ${listed(pressed.pressures ?? [])}, so its kubelet may evict pods.`;
  const ready = view.nodes().filter((node) => node.ready);
  const isOneZone = domainsOf(ready, BY_ZONE).size === 1 && ready.every((node) => zoneOf(node) !== undefined);
  if ((ready.length !== 1 && !isOneZone) || !hasReplicatedWorkload(view, chosen)) return undefined;
  return `No placement needs attention${inChosen(chosen)}, but everything depends on the only ${ready.length === 1 ? 'node' : 'zone'}.`;
}

export function verdictOf(context: RankingContext, { items, managedItems }: Ranking): ClusterVerdict {
  const serious = items.filter(({ severity }) => isAtLeast(severity, 'warning'));
  const item = serious.find(({ severity }) => severity === 'critical') ?? serious[0] ?? items.find(mayLast);
  const findingId = item?.findings[0]?.id ?? null;
  if (item) return { message: `${titleOf(item, context.rules)}.`, severity: item.severity, findingId };
  const managed = managedItems.find(mayLast);
  const message = managed
    ? `${titleOf(managed, context.rules)}, which only the provider can change.`
    : reservationsOf(context);
  const allClear = `No placement needs attention${inChosen(context.chosen ?? EVERY_NAMESPACE)}.`;
  return { message: message ?? allClear, severity: message ? 'info' : null, findingId: null };
}
