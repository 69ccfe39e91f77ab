import { periodOf } from '@bayplan/analysis/usage';
import type { UsageHistory } from '@bayplan/answers';
import type { ClusterView } from '@bayplan/cluster';
import { formatPercent } from '@bayplan/format';
import type { Prometheus } from '@bayplan/prometheus';
import { withProgress } from '../output/progress';

/** The period ends at the view's present, which for a file is when it was saved. */
export async function pastUsageOf(prometheus: Prometheus, view: ClusterView, periodMs: number): Promise<UsageHistory> {
  const { PastUsage } = await import('@bayplan/prometheus');
  return new PastUsage(prometheus, view, periodOf(periodMs, undefined, view.now), {
    withProgress: (read) =>
      withProgress('Reading usage from Prometheus', (show) => read((share) => show(formatPercent(share)))),
  });
}

export const presentUsageOf = async (prometheus: Prometheus, view: ClusterView) =>
  (await import('@bayplan/prometheus')).readPresentUsage(prometheus, view, view.now);
