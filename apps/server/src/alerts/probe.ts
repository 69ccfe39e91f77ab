import pLimit from 'p-limit';
import type { ClusterProbe, Observation } from '@bayplan/alerts';
import { baselineOf, isRollingOut, keptOpen, labelsOfSubject } from '@bayplan/analysis/alerting';
import { poolsOfWorkload, type RuleContext } from '@bayplan/analysis/findings';
import type { IncidentTracker } from '@bayplan/analysis/incidents';
import { WorkloadFacts } from '@bayplan/analysis/spread';
import type { Finding } from '@bayplan/api/findings';
import type { ObservedCluster } from '../clusters/observed-cluster';
import { ownRead } from '../clusters/read';
import type { FindingsService } from '../findings/findings.service';
import { atMost } from '../tasks/at-most';

/** An alert goes without its cause and fix sooner than wait longer than this for them. */
const DETAIL_LIMIT_MS = 10_000;
const MAX_FIRST_SYNC_MINUTES = 15;

export function probeOf(
  cluster: ObservedCluster,
  findings: FindingsService,
  context: RuleContext,
  incidents: IncidentTracker,
): ClusterProbe {
  const { view, log } = cluster;
  const startedAt = performance.now();
  const oneAtATime = pLimit(1);

  function observe(): Observation {
    const { state, lastContactAt, staleReason = 'no reason is known' } = cluster;
    if (state === 'stale') return { state, reason: staleReason, lastContactAt };
    if (state === 'live') {
      // The demo has no watch that could hang.
      const seenThrough = cluster.source.origin === 'demo' ? Infinity : (lastContactAt ?? 0);
      return { state, lastContactAt: seenThrough, findings: findings.list(cluster) };
    }
    if (performance.now() - startedAt < MAX_FIRST_SYNC_MINUTES * 60_000) return { state };
    const reason = `listing it has taken over ${MAX_FIRST_SYNC_MINUTES} minutes`;
    return { state: 'stale', reason, lastContactAt };
  }

  /** One at a time, since each may rebuild past states of the cluster. */
  function detail(id: string): Promise<Finding | undefined> {
    const signal = AbortSignal.timeout(DETAIL_LIMIT_MS);
    const read = async () => {
      try {
        return cluster.state === 'live' && !signal.aborted
          ? await findings.detail(ownRead(cluster, signal), id)
          : undefined;
      } catch (err) {
        log.warn({ err, finding: id }, 'An alert goes without its cause and fix');
        return undefined;
      }
    };
    // A query that hangs does not hear the signal, and must not hold up the alerts behind it.
    const deadline = performance.now() + DETAIL_LIMIT_MS;
    return oneAtATime(() => atMost(Math.max(0, deadline - performance.now()), read()));
  }

  return {
    observe,
    detail,
    incidents: () => ({ all: incidents.incidents, observedThrough: incidents.observedThrough }),
    isPlaceholder: ({ workload }) => workload !== null && new WorkloadFacts(view, workload).isPlaceholder,
    labelsOf: (finding) => labelsOfSubject(view, finding),
    poolsOf: (workload) => poolsOfWorkload(view, workload),
    isRollingOut: (finding) => isRollingOut(context, finding),
    baselineOf: (finding) => baselineOf(context, finding),
    keptOpen: (finding, baseline) => keptOpen(context, finding, baseline),
  };
}
