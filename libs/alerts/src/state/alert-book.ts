import { isDeepStrictEqual } from 'node:util';
import { STALE_RULE, type AlertsConfig } from '@bayplan/api/alerts-config';
import type { Finding, Severity } from '@bayplan/api/findings';
import {
  findingNow,
  newAlert,
  toldTo,
  undetailed,
  withEvent,
  withFinding,
  type AlertRecord,
  type BareFinding,
  type Told,
} from '../model/alert';
import { staleFinding, type ClusterProbe, type Observation } from '../model/observation';
import { isAtLeast, worseOf } from '../model/severity';
import { withCarriedLabels } from '../stages/carry';
import { advance, firingSeverity, isEasing, isOver, restartClocks } from '../stages/hold';
import { withToldKept } from '../stages/succession';
import { IncidentTies } from '../stages/tie';
import { route, type Routable } from '../stages/route';
import type { Unsaved } from './unsaved';

export interface BookOptions {
  readonly cluster: string;
  readonly config: AlertsConfig;
  readonly probe: ClusterProbe;
}

/** As it would be stored, where a field that is undefined is absent. */
const stored = (value: unknown): unknown => JSON.parse(JSON.stringify(value));

const saysTheSame = (a: BareFinding, b: BareFinding) =>
  a.summary === b.summary && (a.evidence === b.evidence || isDeepStrictEqual(stored(a.evidence), stored(b.evidence)));

/** One cluster's alerts. It has no clock and does no I/O. */
export class AlertBook {
  /** Counts the changes to what open alerts say. */
  rewordings = 0;
  /** As they were at the last step, when alerts were tied to them. */
  incidents: ReturnType<ClusterProbe['incidents']> = { all: [], observedThrough: 0 };
  /** By finding. */
  readonly #open = new Map<string, AlertRecord>();
  /** By alert: those that have resolved, until no receiver is owed anything of them. */
  readonly #closed = new Map<string, AlertRecord>();
  readonly #current = new Map<string, BareFinding>();
  /** Finding IDs of alerts that have fired or got worse since these were last taken. */
  readonly #raised = new Set<string>();
  /** Finding IDs of alerts whose causes and fixes were dropped, since the finding changed. */
  readonly #outdated = new Set<string>();
  #isLive = false;
  #hasBeenLive = false;

  constructor(
    private options: BookOptions,
    private readonly unsaved: Unsaved,
    saved: readonly AlertRecord[],
  ) {
    const names = new Set(options.config.receivers.map(({ name }) => name));
    for (const alert of saved) {
      // What was only queued is decided again.
      const taken = alert.taken.filter(({ receiver }) => names.has(receiver));
      this.#keep({ ...alert, told: taken, taken }, taken.length < alert.taken.length);
    }
  }

  /** What a receiver that has gone was told is forgotten, since nothing more is owed to it. */
  reconfigure(config: AlertsConfig): void {
    this.options = { ...this.options, config };
    const isKept = ({ receiver }: Told) => config.receivers.some(({ name }) => name === receiver);
    for (const alert of this.all()) {
      if (alert.told.every(isKept) && alert.taken.every(isKept)) continue;
      this.put({ ...alert, told: alert.told.filter(isKept), taken: alert.taken.filter(isKept) });
    }
  }

  /** Those that are open. */
  alerts(): AlertRecord[] {
    return [...this.#open.values()];
  }

  /** With the resolved ones that a receiver may still have to hear of. */
  all(): AlertRecord[] {
    return [...this.#closed.values(), ...this.#open.values()];
  }

  get(findingId: string): AlertRecord | undefined {
    return this.#open.get(findingId);
  }

  /** Lets go of the resolved alerts that all receivers have heard the end of. */
  dropSettled(isQueued: (alertId: string) => boolean): void {
    for (const [id, { taken }] of this.#closed) if (taken.length === 0 && !isQueued(id)) this.#closed.delete(id);
  }

  /** The finding as it is now, if it still holds at all. */
  current(findingId: string): BareFinding | undefined {
    return this.#current.get(findingId);
  }

  takeRaised(): AlertRecord[] {
    const raised = [...this.#raised].flatMap((id) => this.#open.get(id) ?? []);
    this.#raised.clear();
    return raised;
  }

  step(observation: Observation, now: number): void {
    const resumed = observation.state === 'live' && !this.#isLive;
    this.#isLive = observation.state === 'live';
    if (observation.state === 'syncing') return;
    this.incidents = this.options.probe.incidents();
    const ties = new IncidentTies(this.incidents, this.options.config, now);
    if (observation.state === 'stale') return this.#judge(STALE_RULE, staleFinding(observation), ties, now, now);

    if (resumed) for (const alert of this.alerts()) this.put(restartClocks(alert, now));
    const takesInfo = this.options.config.receivers.some(({ minSeverity }) => minSeverity === 'info');
    const unseen = new Set(this.#open.keys());
    for (const finding of ties.withOutages(withToldKept(observation.findings, this.#open), this.options.probe)) {
      if (!unseen.has(finding.id) && !takesInfo && finding.severity === 'info') continue;
      if (this.#open.get(finding.id)?.firedAt === undefined && this.options.probe.isPlaceholder(finding)) continue;
      unseen.delete(finding.id);
      this.#judge(finding.id, finding, ties, observation.lastContactAt, now);
    }
    for (const id of unseen) this.#judge(id, undefined, ties, observation.lastContactAt, now);
    this.#hasBeenLive = true;
  }

  /** Takes a changed alert, and closes it if it is over by now. */
  put(alert: AlertRecord, now?: number): void {
    const { id } = alert.finding;
    if (now === undefined || alert.resolvedAt !== undefined || !isOver(alert)) {
      return this.#keep(alert, this.#open.get(id) !== alert);
    }
    for (const byFinding of [this.#open, this.#current, this.#outdated]) byFinding.delete(id);
    if (alert.firedAt === undefined) return this.unsaved.remove(alert);
    this.#keep(withEvent({ ...alert, latest: undefined, resolvedAt: now }, { time: now, type: 'resolved' }), true);
  }

  isOutdated(alert: AlertRecord): boolean {
    return this.#outdated.has(alert.finding.id);
  }

  /** Takes causes and fixes, unless the finding has changed while they were worked out. */
  putDetails(detailed: Finding): void {
    const [alert, current] = [this.#open.get(detailed.id), this.#current.get(detailed.id)];
    if (!alert) return;
    if (current?.summary !== detailed.summary) return void this.#outdated.add(detailed.id);
    const { message, causes, fixes } = detailed;
    this.#outdated.delete(detailed.id);
    this.rewordings++;
    this.put(withFinding(alert, { ...findingNow(alert), message, causes, fixes, detailed: detailed.detailed }));
  }

  #keep(alert: AlertRecord, isChanged: boolean): void {
    if (alert.resolvedAt === undefined) this.#open.set(alert.finding.id, alert);
    else this.#closed.set(alert.id, alert);
    if (isChanged) this.unsaved.put(alert);
  }

  #floorOf(alert: Routable, known?: AlertRecord): Severity {
    const { config, cluster } = this.options;
    const takesInfo = config.receivers.some(
      (receiver) =>
        receiver.minSeverity === 'info' &&
        ((known && toldTo(known, receiver.name)) || route(receiver, cluster, alert) === 'routed'),
    );
    return takesInfo ? 'info' : 'warning';
  }

  #judge(id: string, finding: BareFinding | undefined, ties: IncidentTies, seenThrough: number, now: number): void {
    const { probe, config } = this.options;
    const known = this.#open.get(id);
    // Labels may change while the finding does not, and matter until everybody has been told.
    const labelled = known ? this.#relabelled(known, finding) : finding && this.#opened(finding, now);
    if (!labelled) return;
    const carrying = withCarriedLabels(labelled, config.receivers, () => probe.labelsOf(labelled.finding));
    const before = ties.tied(carrying, finding);
    const isUnchanged = known !== undefined && finding !== undefined && finding === this.#current.get(id);
    if (finding) this.#current.set(id, finding);
    else this.#current.delete(id);

    const observed = {
      severity: finding?.severity,
      floor: this.#floorOf(before, before),
      seenThrough,
      isRollingOut: () => probe.isRollingOut(before.finding),
      keptOpen: () => (ties.isMadeGood(before) ? undefined : probe.keptOpen(before.finding, before.baseline)),
    };
    let alert = advance(before, observed, ties.isUrgent(finding) ? { ...config, for: 0 } : config, now);
    if (finding && alert.levels.some((level) => level.holds)) {
      if (alert.firedAt !== before.firedAt || alert.severity !== before.severity) this.#raised.add(id);
      if (alert.firedAt === undefined && finding.severity !== alert.severity) {
        alert = { ...alert, severity: finding.severity };
      }
      if (alert.firedAt !== undefined && !alert.levels.some(isEasing)) alert = this.#rebased(alert, finding);
    }
    if (!isUnchanged || alert !== known) alert = this.#reworded(alert, finding, now);
    if (alert.incident !== known?.incident || alert.hold !== before.hold || alert.clearedAt !== before.clearedAt)
      this.rewordings++;
    this.put(alert, now);
  }

  /** Brings its text and severity up to date. Who is told depends on its levels alone, so this pages nobody. */
  #reworded(alert: AlertRecord, finding: BareFinding | undefined, now: number): AlertRecord {
    if (!finding) return alert.clearedAt === undefined ? { ...alert, clearedAt: now } : alert;
    // A held alert is not cured, although its finding may read as if it were.
    const severity = worseOf(finding.severity, (alert.hold && firingSeverity(alert)) || finding.severity);
    const shown = findingNow(alert);
    const isCurrent = shown.severity === severity && saysTheSame(shown, finding);
    const isInPlace = (severity === alert.severity) === (alert.latest === undefined);
    if (isCurrent && isInPlace && alert.clearedAt === undefined) return alert;
    if (!isCurrent) this.rewordings++;
    if (!isCurrent && shown.detailed) this.#outdated.add(finding.id);
    return withFinding({ ...alert, clearedAt: undefined }, isCurrent ? shown : undetailed({ ...finding, severity }));
  }

  #opened(finding: BareFinding, now: number): AlertRecord | undefined {
    const labels = this.labelsOf(finding);
    if (!isAtLeast(finding.severity, this.#floorOf({ finding, labels }))) return undefined;
    return newAlert(finding, { labels, initial: !this.#hasBeenLive }, now);
  }

  /** Only those that some route reads. */
  labelsOf(finding: BareFinding): AlertRecord['labels'] {
    const keys = this.options.config.receivers.flatMap(({ match, exclude }) =>
      Object.keys({ ...match?.labels, ...exclude?.labels }),
    );
    if (keys.length === 0) return {};
    return Object.fromEntries(
      Object.entries(this.options.probe.labelsOf(finding)).filter(([key]) => keys.includes(key)),
    );
  }

  #relabelled(alert: AlertRecord, finding: BareFinding | undefined): AlertRecord {
    const labels = finding ? this.labelsOf(finding) : alert.labels;
    return isDeepStrictEqual(labels, alert.labels) ? alert : { ...alert, labels };
  }

  #rebased(alert: AlertRecord, finding: BareFinding): AlertRecord {
    const baseline = this.options.probe.baselineOf(finding);
    return isDeepStrictEqual(baseline, alert.baseline) ? alert : { ...alert, baseline };
  }
}
