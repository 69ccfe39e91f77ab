import { isDeepStrictEqual } from 'node:util';
import { STALE_RULE, type AlertsConfig } from '@bayplan/api/alerts-config';
import type { Finding, Severity } from '@bayplan/api/findings';
import { newAlert, toldTo, undetailed, withEvent, type AlertRecord, type BareFinding } from './alert';
import { staleFinding, type ClusterProbe, type Observation } from './observation';
import { isAtLeast } from './severity';
import { advance, isEasing, isOver, restartClocks } from './stages/hold';
import { route, type Routable } from './stages/route';
import type { Unsaved } from './unsaved';

export interface BookOptions {
  readonly cluster: string;
  readonly config: AlertsConfig;
  readonly probe: ClusterProbe;
}

/** One cluster's open alerts, by finding. It has no clock and does no I/O. */
export class AlertBook {
  readonly #open = new Map<string, AlertRecord>();
  readonly #current = new Map<string, BareFinding>();
  /** Finding IDs of alerts that have fired or got worse since these were last taken. */
  readonly #raised = new Set<string>();
  #isLive = false;
  #hasBeenLive = false;

  constructor(
    private readonly options: BookOptions,
    private readonly unsaved: Unsaved,
    stored: readonly AlertRecord[],
  ) {
    const names = new Set(options.config.receivers.map(({ name }) => name));
    for (const alert of stored) {
      this.#open.set(alert.finding.id, { ...alert, told: alert.told.filter(({ receiver }) => names.has(receiver)) });
    }
  }

  alerts(): AlertRecord[] {
    return [...this.#open.values()];
  }

  get(findingId: string): AlertRecord | undefined {
    return this.#open.get(findingId);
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
    if (observation.state === 'stale') return this.#judge(STALE_RULE, staleFinding(observation), now, now);

    if (resumed) for (const alert of this.alerts()) this.put(restartClocks(alert, now));
    const takesInfo = this.options.config.receivers.some(({ minSeverity }) => minSeverity === 'info');
    const unseen = new Set(this.#open.keys());
    for (const finding of observation.findings) {
      if (unseen.delete(finding.id) || takesInfo || finding.severity !== 'info') {
        this.#judge(finding.id, finding, observation.lastContactAt, now);
      }
    }
    for (const id of unseen) this.#judge(id, undefined, observation.lastContactAt, now);
    this.#hasBeenLive = true;
  }

  /** Takes a changed alert, and closes it if it is over by now. */
  put(alert: AlertRecord, now?: number): void {
    const { id } = alert.finding;
    if (now !== undefined && isOver(alert)) {
      this.#open.delete(id);
      this.#current.delete(id);
      if (alert.firedAt === undefined) this.unsaved.remove(alert);
      else this.unsaved.put(withEvent({ ...alert, resolvedAt: now }, { time: now, type: 'resolved' }));
    } else if (this.#open.get(id) !== alert) {
      this.#open.set(id, alert);
      this.unsaved.put(alert);
    }
  }

  /** The alert's finding as it should be told now, with the causes and fixes that go with that. */
  freshFinding(alert: AlertRecord, detailed: Finding | undefined): Finding {
    const current = this.#current.get(alert.finding.id);
    if (!current || alert.levels.some((level) => isEasing(level) && alert.hold)) return alert.finding;
    if (detailed?.severity === current.severity) return detailed;
    const isUnchanged = current.severity === alert.finding.severity && current.summary === alert.finding.summary;
    return isUnchanged ? alert.finding : undetailed(current);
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

  #judge(id: string, finding: BareFinding | undefined, seenThrough: number, now: number): void {
    const { probe, config } = this.options;
    const known = this.#open.get(id);
    // Labels may change while the finding does not, and matter until everybody has been told.
    const before = known ? this.#relabelled(known, finding) : finding && this.#opened(finding, now);
    if (!before) return;
    if (finding) this.#current.set(id, finding);
    else this.#current.delete(id);

    const sighting = {
      severity: finding?.severity,
      floor: this.#floorOf(before, before),
      seenThrough,
      isRollingOut: () => probe.isRollingOut(before.finding),
      keptOpen: () => probe.keptOpen(before.finding, before.baseline),
    };
    let alert = advance(before, sighting, config, now);
    if (finding && alert.levels.some((level) => level.holds)) {
      const isRaised = alert.firedAt !== before.firedAt || alert.severity !== before.severity;
      if (isRaised) this.#raised.add(id);
      if (isRaised) alert = { ...alert, finding: undetailed(finding) };
      else if (alert.firedAt === undefined && finding.severity !== alert.severity) {
        alert = { ...alert, finding: undetailed(finding), severity: finding.severity };
      }
      if (alert.firedAt !== undefined && !alert.levels.some(isEasing)) alert = this.#rebased(alert, finding);
    }
    this.put(alert, now);
  }

  #opened(finding: BareFinding, now: number): AlertRecord | undefined {
    const labels = this.#labelsOf(finding);
    if (!isAtLeast(finding.severity, this.#floorOf({ finding, labels }))) return undefined;
    return newAlert(finding, { labels, initial: !this.#hasBeenLive }, now);
  }

  /** Only those that some route reads. */
  #labelsOf(finding: BareFinding): AlertRecord['labels'] {
    const keys = this.options.config.receivers.flatMap(({ match, exclude }) =>
      Object.keys({ ...match?.labels, ...exclude?.labels }),
    );
    if (keys.length === 0) return {};
    return Object.fromEntries(
      Object.entries(this.options.probe.labelsOf(finding)).filter(([key]) => keys.includes(key)),
    );
  }

  #relabelled(alert: AlertRecord, finding: BareFinding | undefined): AlertRecord {
    const labels = finding ? this.#labelsOf(finding) : alert.labels;
    return isDeepStrictEqual(labels, alert.labels) ? alert : { ...alert, labels };
  }

  #rebased(alert: AlertRecord, finding: BareFinding): AlertRecord {
    const baseline = this.options.probe.baselineOf(finding);
    return isDeepStrictEqual(baseline, alert.baseline) ? alert : { ...alert, baseline };
  }
}
