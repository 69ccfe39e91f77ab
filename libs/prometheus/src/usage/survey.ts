import type { Period } from '@bayplan/analysis/usage';
import { groupBy } from '@bayplan/common';
import { clustersIn, requireOneCluster } from '../client/one-cluster';
import { STEP_MS, type Querier } from './querier';
import { Selection } from './selection';
import { CADVISOR, STATE } from './series-names';

/** How some namespaces were scraped in a period. */
export interface Survey {
  /** Some of cAdvisor's series have `exported_namespace`, which makes a query for pods three times as long. */
  readonly mayBeExported: boolean;
  /** The ends of the steps in which a kill would have shown. */
  readonly showsKillsAt: ReadonlySet<number>;
}

/** A cluster that is renamed has both names for one step, since a query looks back that far. */
export async function refuseMixedClusters(querier: Querier, names: readonly string[], period: Period): Promise<void> {
  const { prometheus } = querier;
  if (prometheus.hasLabels) return;
  const query = (some: readonly string[]) =>
    `max by (cluster) (${Selection.ofNamespaces(prometheus, some).of(CADVISOR.memory)})`;
  const series = await querier.range({ kind: 'survey of clusters', names, period, query });
  const seen = series.flatMap(({ labels, times }) => times.map((time) => ({ labels, time })));
  const steps = [...groupBy(seen, ({ time }) => time).values()];
  const mixed = steps.filter((step) => clustersIn(step).length > 1);
  if (mixed.length > Math.min(2, steps.length - 1)) requireOneCluster(prometheus, mixed.flat());
}

export async function survey(querier: Querier, names: readonly string[], period: Period): Promise<Survey> {
  const { prometheus } = querier;
  const stepsWith = async (kind: string, query: (namespaces: readonly string[]) => string) =>
    (await querier.range({ kind: `survey of ${kind}`, names, period, query })).flatMap(({ times }) => times);
  const most = (metric: string, some: readonly string[]) =>
    `max(${Selection.ofNamespaces(prometheus, some).of(metric)})`;

  await refuseMixedClusters(querier, names, period);
  const exported = await stepsWith(
    'labels',
    (some) => `max(${prometheus.selector(CADVISOR.memory, { exported_namespace: some })})`,
  );
  const showsKillsAt = new Set(await stepsWith('reasons', (some) => most(STATE.lastEndReason, some)));
  // A container has a last reason only once it has ended, so there is none where none has restarted.
  if (showsKillsAt.size * STEP_MS < period.to - period.from)
    for (const time of await stepsWith('restarts', (some) => `${most(STATE.restarts, some)} == 0`))
      showsKillsAt.add(time);
  return { mayBeExported: exported.length > 0, showsKillsAt };
}
