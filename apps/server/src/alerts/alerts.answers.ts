import { Injectable } from '@nestjs/common';
import { findingToSilence, newId, type AlertRecord } from '@bayplan/alerts';
import { isAtLeast, SEVERITIES } from '@bayplan/analysis/findings';
import { chooseNamespaces } from '@bayplan/analysis/inventory';
import type {
  Alert,
  AlertDetail,
  AlertMarks,
  AlertMarksQuery,
  AlertsQuery,
  Exposure,
  ExposureQuery,
  ParsedSilence,
  ReceiverHealth,
  ReceiverList,
  Silence,
  SilencePreview,
  SilencePreviewQuery,
  WorkloadExposure,
} from '@bayplan/api/alerts';
import type { Page, PageQuery } from '@bayplan/api/common';
import { silenceLiesIn } from '@bayplan/api/grants';
import { workloadKey } from '@bayplan/cluster';
import { formatTime } from '@bayplan/format';
import { NotFoundError, UserError, type NamespaceSet } from '@bayplan/common';
import { steadyNow } from '../clock';
import { chosenNow } from '../clusters/chosen-namespaces';
import type { ObservedCluster } from '../clusters/observed-cluster';
import type { Read } from '../clusters/read';
import type { Handlers } from '../http/handlers';
import { Moments } from '../moments/moments';
import { FindingsService } from '../findings/findings.service';
import { Histories } from '../history/histories';
import { askedRange, clampTime, timeOf } from '../history/range';
import { mapPage, pageOf } from '@bayplan/answers';
import { AlertsService } from './alerts.service';
import {
  describeAlert,
  describeDelivery,
  describeDigest,
  describeExposure,
  describeHistory,
  describeMark,
  describeSilence,
  minutesOf,
} from './describe';
import { errorWithin, receiversOf } from './receiver-access';
import { requireOperator, requireWithin, silencesWithin } from './silence-access';
import { ID, idAfter, NOTHING, pageById, registrationOf } from './stored-rows';
import { previewSilence } from './silence-preview';

const mostExposedFirst = ({ exposedMinutes, workload }: WorkloadExposure) =>
  `${2e12 - Math.round(exposedMinutes * 100)}${workloadKey(workload)}`;

/** One without a namespace is about a node or the cluster. */
const isShown = ({ finding: { namespace } }: AlertRecord, visible: NamespaceSet) =>
  namespace === null || visible.has(namespace);

/** Answers from the database, so that a standby gives the same as the collector. */
@Injectable()
export class AlertsAnswers {
  constructor(
    private readonly histories: Histories,
    private readonly service: AlertsService,
    private readonly moments: Moments,
    private readonly findings: FindingsService,
  ) {}

  readonly handlers = {
    alerts: (read, query) => this.#alerts(read, query),
    'alerts/{id}': (read, { id }) => this.#alert(read, id),
    'alert-marks': (read, query) => this.#marks(read, query),
    silences: (read, query) => this.#silences(read, query),
    'POST silences': (read, { body }) => this.#addSilence(read, body),
    'silences/preview': (read, query) => this.#previewSilence(read, query),
    'DELETE silences/{id}': (read, { id }) => this.#expireSilence(read, id),
    receivers: (read) => this.#receivers(read),
    exposure: (read, query) => this.#exposure(read, query),
  } satisfies Partial<Handlers>;

  async #alerts(read: Read, query: AlertsQuery): Promise<Page<Alert>> {
    const [{ cluster, signal }, { cursor, limit, severity = 'info', state, finding, rule, workload }] = [read, query];
    const filters = { state, finding, rule, workload, namespaces: chosenNow(read, query).lists };
    const { from, to } = askedRange(query);
    if (!this.#isRecorded(cluster)) return NOTHING;
    const [{ database, clusterId }, now] = [registrationOf(this.histories, cluster), steadyNow()];
    const severities = SEVERITIES.filter((each) => isAtLeast(each, severity));
    const search = { ...filters, severities, from, to, beforeId: idAfter(cursor), limit: limit + 1 };
    const rows = await database.alertSearch.list(clusterId, search);
    signal.throwIfAborted();
    const silences = await database.alerts.silences(clusterId, now);
    return mapPage(pageById(rows, limit), (alert) => describeAlert(alert, silences, now));
  }

  async #alert({ cluster, visible }: Read, id: string): Promise<AlertDetail> {
    const [{ database, clusterId }, now] = [registrationOf(this.histories, cluster), steadyNow()];
    const found = ID.test(id) && (await database.alertSearch.get(clusterId, id));
    if (!found || !isShown(found.alert, visible))
      throw new NotFoundError(`There is no alert ${JSON.stringify(id)}. One that lapses while pending is not kept.`);
    return {
      ...describeAlert(found.alert, await database.alerts.silences(clusterId, now), now),
      history: describeHistory(found.alert),
      deliveries: found.deliveries.map((each) =>
        describeDelivery({ ...each, error: errorWithin(each.error, visible) }),
      ),
    };
  }

  async #marks({ cluster, visible }: Read, query: AlertMarksQuery): Promise<AlertMarks> {
    const { from = 0, to = steadyNow() } = askedRange(query);
    if (!this.#isRecorded(cluster) || from >= to) return { items: [] };
    const { database, clusterId } = registrationOf(this.histories, cluster);
    return {
      items: (await database.alertSearch.marks(clusterId, from, to, query.buckets, visible.lists)).map(describeMark),
    };
  }

  async #silences({ cluster, visible }: Read, { cursor, limit }: PageQuery): Promise<Page<Silence>> {
    if (!this.#isRecorded(cluster)) return NOTHING;
    const { database, clusterId } = registrationOf(this.histories, cluster);
    const rows = await silencesWithin(visible, limit + 1, idAfter(cursor), (...page) =>
      database.silences.list(clusterId, ...page),
    );
    return mapPage(pageById(rows, limit), (silence) => describeSilence(silence, steadyNow()));
  }

  async #previewSilence(read: Read, query: SilencePreviewQuery): Promise<SilencePreview> {
    const { cluster, visible } = read;
    requireWithin(query, visible);
    const registration = this.#isRecorded(cluster) && registrationOf(this.histories, cluster);
    const alerts = registration ? await registration.database.alertSearch.open(registration.clusterId) : [];
    const moment = await this.moments.open(read);
    return previewSilence(
      query,
      moment.view,
      await this.findings.judged(moment),
      alerts.map(findingToSilence),
      visible,
    );
  }

  async #addSilence(read: Read, { match, comment, duration, ...given }: ParsedSilence): Promise<Silence> {
    const { cluster, caller } = read;
    requireOperator(read, match);
    const [{ database, clusterId }, now] = [registrationOf(this.histories, cluster), steadyNow()];
    const startsAt = timeOf(given.startsAt) ?? now;
    const silence = { id: newId(now), match, comment, createdBy: caller.name, startsAt, endsAt: startsAt + duration };
    if (silence.endsAt > clampTime(Infinity))
      throw new UserError('startsAt: The silence must end before the year 9999');
    if (silence.endsAt <= now) throw new UserError('startsAt: The silence would be over already');
    await database.silences.add(clusterId, silence);
    await this.service.of(cluster)?.session?.silencesChanged();
    return describeSilence(silence, now);
  }

  async #expireSilence(read: Read, id: string): Promise<Silence> {
    const { cluster, visible } = read;
    const [{ database, clusterId }, now] = [registrationOf(this.histories, cluster), steadyNow()];
    const found = ID.test(id) && (await database.silences.get(clusterId, id));
    if (!found || !silenceLiesIn(found.match, visible))
      throw new NotFoundError(`There is no silence ${JSON.stringify(id)}.`);
    requireOperator(read, found.match);
    const silence = (await database.silences.expire(clusterId, id, now)) ?? found;
    await this.service.of(cluster)?.session?.silencesChanged();
    return describeSilence(silence, now);
  }

  async #receivers(read: Read): Promise<ReceiverList> {
    const { cluster, visible } = read;
    const alerts = this.service.of(cluster);
    if (!alerts?.options.channels.length) return { items: [] };
    const { database, clusterId } = registrationOf(this.histories, cluster);
    const records = await database.alertSearch.receivers(clusterId);
    const digests = await database.digests.of(clusterId);
    const shown = receiversOf(
      read,
      alerts.options.channels.map(({ receiver }) => receiver),
    );
    const items = shown.map((configured): ReceiverHealth => {
      const { name, type, minSeverity } = configured;
      const scheduled = describeDigest(configured, digests);
      const digest = scheduled && { ...scheduled, error: errorWithin(scheduled.error, visible) };
      const record = records.find(({ receiver }) => receiver === name);
      const { queued, failed } = record ?? { queued: 0, failed: 0 };
      const error = alerts.session?.resendError(name) ?? record?.error ?? null;
      const lastDeliveredAt = formatTime(record?.lastDeliveredAt?.getTime());
      const state = error ? 'failing' : lastDeliveredAt ? 'healthy' : 'unused';
      return {
        name,
        type,
        minSeverity,
        state,
        queued,
        failed,
        lastDeliveredAt,
        error: errorWithin(error, visible),
        digest,
      };
    });
    return { items };
  }

  async #exposure(read: Read, query: ExposureQuery): Promise<Exposure> {
    const { cluster, signal } = read;
    const { database, clusterId } = registrationOf(this.histories, cluster);
    const { period, at, namespaceSelector, workload, singleReplicas } = query;
    const now = steadyNow();
    const to = timeOf(at) ?? now;
    if (to > now) throw new UserError(`${at} is in the future: it is now ${formatTime(now)}.`);
    const from = clampTime(to - period);
    const chosen =
      namespaceSelector === undefined ? chosenNow(read, query) : chooseNamespaces(await this.moments.open(read), query);
    const { observedMs, totals } = await database.exposure.totals(clusterId, {
      from,
      to,
      namespaces: chosen.lists,
      workload,
    });
    signal.throwIfAborted();
    const items = describeExposure(totals, (risk) => singleReplicas === 'include' || risk !== 'single-replica');
    return {
      from: formatTime(from),
      to: formatTime(to),
      observedMinutes: minutesOf(observedMs),
      unobservedMinutes: minutesOf(to - from - observedMs),
      ...pageOf(items, mostExposedFirst, query),
    };
  }

  #isRecorded(cluster: ObservedCluster): boolean {
    return this.histories.of(cluster) !== undefined;
  }
}
