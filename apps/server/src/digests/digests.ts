import { Injectable, type BeforeApplicationShutdown } from '@nestjs/common';
import { DigestSchedule, type DigestContent, type Reach } from '@bayplan/alerts';
import { routedReport } from '@bayplan/answers';
import { formatTime, listed, withFullStop } from '@bayplan/format';
import type { Lease } from '@bayplan/history';
import { AlertsService } from '../alerts/alerts.service';
import type { ClusterAlerts } from '../alerts/cluster-alerts';
import { steadyNow } from '../clock';
import type { ObservedCluster } from '../clusters/observed-cluster';
import { ownRead } from '../clusters/read';
import { AnswerContexts } from '../contexts/answer-contexts';
import { FindingsService } from '../findings/findings.service';
import { Histories } from '../history/histories';
import { atMost } from '../tasks/at-most';
import { RepeatingTask } from '../tasks/repeating-task';

const STEP_MS = 2000;
/** A report that fails may have been costly, and would fail again. */
const AFTER_FAULT_MS = 60_000;
const STOP_WAIT_MS = 5000;

function unavailable({ name, lastContactAt, staleReason }: ObservedCluster): DigestContent {
  const since = lastContactAt === undefined ? 'it started' : formatTime(lastContactAt);
  const why = withFullStop(staleReason ?? 'it is still being listed');
  return { report: null, unavailable: `There is no report, since Bayplan has not read ${name} since ${since}: ${why}` };
}

/** Sends the receivers' scheduled reports of each cluster that this process collects. */
@Injectable()
export class Digests implements BeforeApplicationShutdown {
  readonly #stops = new Map<ClusterAlerts, () => Promise<void>>();
  #hasStopped = false;

  constructor(
    histories: Histories,
    service: AlertsService,
    private readonly contexts: AnswerContexts,
    private readonly findings: FindingsService,
  ) {
    for (const history of histories.all) {
      const alerts = service.of(history.cluster);
      if (alerts && history.cluster.source.origin === 'cluster')
        history.onLease((lease) => this.#follow(alerts, lease));
    }
  }

  async beforeApplicationShutdown(): Promise<void> {
    this.#hasStopped = true;
    await atMost(STOP_WAIT_MS, Promise.all([...this.#stops.values()].map((stop) => stop())));
  }

  #follow(alerts: ClusterAlerts, lease: Lease | undefined): void {
    void this.#stops.get(alerts)?.();
    if (!lease || this.#hasStopped) return;
    const [{ cluster, database }, stop] = [alerts.options, new AbortController()];
    const schedule = new DigestSchedule({
      cluster: cluster.name,
      store: database.digests,
      fence: lease,
      now: steadyNow,
      publicUrl: () => alerts.options.publicUrl(),
      receivers: () => alerts.options.channels.map(({ receiver }) => receiver),
      contentFor: (reach) => this.#contentFor(cluster, reach, stop.signal),
      async send(receiver, message) {
        const channel = alerts.options.channels.find((one) => one.receiver.name === receiver);
        const outcome = await channel?.send(message, stop.signal);
        if (outcome) alerts.options.onAttempt(receiver, outcome);
        if (outcome && outcome.result !== 'delivered')
          cluster.log.warn(
            { receiver },
            `Cannot deliver the digest to ${receiver}, and will try again: ${outcome.error}`,
          );
        return outcome;
      },
    });
    const pauseMs = (): number => (task.fault ? AFTER_FAULT_MS : STEP_MS);
    const task = new RepeatingTask('send digests', cluster.log, () => schedule.step(), pauseMs);
    this.#stops.set(alerts, () => {
      stop.abort();
      return task.stop();
    });
    task.runSoon();
  }

  async #contentFor(cluster: ObservedCluster, reach: Reach, signal: AbortSignal): Promise<DigestContent> {
    const isKnown = () => cluster.state === 'live' && this.findings.isComplete(cluster);
    if (!isKnown()) return unavailable(cluster);
    const report = await routedReport(await this.contexts.open(ownRead(cluster, signal)), reach);
    const unread = cluster.view.info?.unreadKinds ?? [];
    const lacking = unread.length > 0 ? [`Bayplan may not read ${listed(unread)}, so it can miss some risks.`] : [];
    return isKnown() ? { report: { ...report, warnings: [...report.warnings, ...lacking] } } : unavailable(cluster);
  }
}
