import {
  controllerOf,
  isController,
  isSpot,
  parseWorkloadKey,
  poolOf,
  workloadKey,
  zoneOf,
  type ClusterRecord,
  type NodeRecord,
  type NumberedChange,
  type WorkloadRef,
} from '@bayplan/cluster';
import { MINUTE_MS } from '@bayplan/common';
import { isSwitchedOff, type RuleContext } from '../findings';
import { warningsOfLoss, warningsOfOutage, type Findings } from './citations';
import { Departures, isBeingRetired } from './departures';
import { Incident } from './incident';
import type { FailedNode, IncidentRecord, Origin, StoredIncident } from './record';
import { Register } from './register';
import { ServingCounts } from './serving-counts';
import { isReadyService, isService, nextStanding, showsFault, type Standing } from './standing';

export interface IncidentTiming {
  /** How long a recovery must last to be believed. Where it is the shorter, it also stands in for `downFor`. */
  readonly for: number;
  /** How long a workload must be down by itself to be an incident. */
  readonly downFor: number;
}

/** What an earlier collector left. */
export interface LastKnown {
  readonly incidents: readonly StoredIncident[];
  /** Undefined where the cluster has never been watched. */
  readonly observedThrough: number | undefined;
  /** The keys of the workloads that were down then. */
  readonly down: readonly string[];
}

/** What one incident's nodes have taken from a workload since it was last judged. */
interface Loss {
  readonly nodes: NodeRecord[];
  readonly time: number;
  latestAt: number;
  /** The replicas that are known to have been serving. */
  count: number;
}

const MAX_PODS_PER_STEP = 4000;
/** A rollout that stops the old pods first is planned downtime, for this long. */
const ROLLOUT_GRACE_MS = 2 * MINUTE_MS;
const NOT_RECORDING = 'Bayplan was not recording';

const startsRollout = (before: ClusterRecord, after: ClusterRecord) =>
  isController(before) &&
  isController(after) &&
  (before.updateRevision !== after.updateRevision || (Boolean(before.replicas) && after.replicas === 0));

/** Follows a live view, and sorts its failures into incidents. It has no clock and does no I/O. */
export class IncidentTracker {
  /** Up to when the cluster has been watched. */
  observedThrough = 0;
  readonly #register = new Register();
  readonly #departures = new Departures();
  readonly #serving: ServingCounts;
  readonly #standings = new Map<string, Standing>();
  /** With the time of the latest change to each. */
  readonly #touched = new Map<string, number>();
  readonly #losses = new Map<string, Map<Incident, Loss>>();
  readonly #withChangedNodes = new Set<Incident>();
  readonly #rolledAt = new Map<string, number>();
  /** Workloads that are down, and not yet for long enough, with the findings from before that. */
  readonly #falling = new Map<string, Findings>();
  #findings: Findings = [];
  #lastKnown: { readonly through?: number; readonly down: ReadonlySet<string> } = { down: new Set() };
  #gap: { readonly from?: number; readonly to?: number; readonly reason: string } = { reason: NOT_RECORDING };
  #firstLookAt: number | undefined;

  constructor(
    private readonly context: RuleContext,
    public timing: IncidentTiming,
    private readonly newId: (time: number) => string,
  ) {
    this.#serving = new ServingCounts(context.view);
  }

  /** Oldest first, with those that have ended lately. It is the same array until one of them changes. */
  get incidents(): readonly IncidentRecord[] {
    return this.#register.records;
  }

  /** Whether changes are waiting for the next step. */
  get isBehind(): boolean {
    return this.#touched.size > 0;
  }

  /** Before any other call. */
  restore({ incidents, observedThrough, down }: LastKnown): void {
    this.#lastKnown = { through: observedThrough, down: new Set(down) };
    this.#gap = { from: observedThrough, reason: NOT_RECORDING };
    this.observedThrough = observedThrough ?? 0;
    for (const { record, observedThrough: through } of incidents) {
      const incident = this.#register.add(new Incident(record));
      if (record.endedAt === undefined) incident.interrupt(through, NOT_RECORDING);
      this.observedThrough = Math.max(this.observedThrough, through);
    }
  }

  /** Takes a change that the view already has. */
  changed(change: NumberedChange): void {
    const { before, after, time, inferred } = change;
    const { view } = this.context;
    if (this.#firstLookAt === undefined) return;
    this.#serving.changed(change);
    const record = after ?? before;
    if (record.kind === 'Node') {
      const [was, is] = [before, after] as (NodeRecord | undefined)[];
      return this.#nodeChanged(record.name, was, is, time, inferred);
    }
    if (before?.kind === 'Pod') this.#departures.note(view, before, after as typeof before | undefined, time);
    const workload =
      (record.kind === 'Pod' && isService(record)) || isController(record) ? view.workloadOf(record) : undefined;
    if (!workload) return;
    this.#touched.set(workloadKey(workload), time);
    if (before && after && startsRollout(before, after)) this.#rolledAt.set(workloadKey(workload), time);
  }

  /** Nothing is known from that time until the next step. */
  interrupt(lastSeenAt: number, reason: string): void {
    if (this.#gap.to === undefined) return;
    this.#gap = { from: lastSeenAt, reason };
    this.observedThrough = Math.min(this.observedThrough, lastSeenAt);
    for (const incident of this.#register.all) {
      if (incident.head.endedAt === undefined) incident.interrupt(lastSeenAt, reason);
    }
  }

  /** Only for a live cluster, whose findings these are. */
  step(now: number, findings: Findings): void {
    if (this.#gap.to === undefined) this.#resume(now, findings);
    for (const incident of this.#withChangedNodes) {
      for (const key of incident.workloadKeys) if (!this.#touched.has(key)) this.#touched.set(key, now);
    }
    this.#withChangedNodes.clear();
    let budget = MAX_PODS_PER_STEP;
    for (const [key, time] of this.#touched) {
      if (budget <= 0) break;
      this.#touched.delete(key);
      budget -= 1 + this.#judge(key, Math.max(time, this.#gap.to ?? time)).serving;
    }
    for (const [key, before] of this.#falling) this.#confirmOutage(key, before, now);
    this.#register.conclude(this.context.view, findings, now);
    this.#departures.forgetOld(now);
    for (const [key, time] of this.#rolledAt) if (now - time > 2 * ROLLOUT_GRACE_MS) this.#rolledAt.delete(key);
    [this.#findings, this.observedThrough] = [findings, now];
  }

  /** Lets go of those that are long over. */
  forgetOld(isNeeded: (record: IncidentRecord) => boolean): void {
    this.#register.forgetOld(this.observedThrough, isNeeded);
  }

  #resume(now: number, findings: Findings): void {
    if (this.#firstLookAt === undefined) this.#lookFirst(now, findings);
    this.#gap = { ...this.#gap, to: now };
    for (const incident of this.#register.all) incident.resume(now);
  }

  /** No change has been heard of yet, so failures are read from the state. */
  #lookFirst(now: number, findings: Findings): void {
    const { view } = this.context;
    this.#firstLookAt = now;
    for (const incident of this.#register.all) {
      for (const { name } of now < incident.settlesAt ? incident.nodes : []) {
        const node = view.node(name);
        incident.nodeChanged(name, !node ? 'deleted' : node.ready ? 'back' : 'failed', now);
      }
      for (const key of incident.workloadKeys) this.#touched.set(key, now);
    }
    const failed = view.nodes().filter(({ ready }) => !ready);
    const owners = new Map<string, [Incident, NodeRecord]>();
    for (const node of failed.sort((a, b) => (a.readyChangedAt ?? now) - (b.readyChangedAt ?? now))) {
      const known = this.#register.all.findLast((incident) => incident.node(node.name)?.state === 'failed');
      owners.set(node.name, [known ?? this.#fail(node, 'failed', node.readyChangedAt ?? now, now), node]);
    }
    for (const { workload, traits, evidence } of findings) {
      if (!workload || !traits.includes('loss')) continue;
      for (const [incident, node] of evidence.nodes?.map((name) => owners.get(name)).filter((owner) => !!owner) ?? []) {
        if (!incident.casualty(workloadKey(workload))) this.#noteLoss(workloadKey(workload), incident, node, now, 0);
      }
    }
    for (const key of view.workloads().map(workloadKey)) this.#touched.set(key, now);
  }

  #nodeChanged(name: string, was: NodeRecord | undefined, is: NodeRecord | undefined, time: number, inferred: boolean) {
    if (was?.ready === is?.ready) return;
    const { view } = this.context;
    const serving: string[] = [];
    for (const pod of view.podsOn(name)) {
      const workload = isService(pod) ? view.workloadOf(pod) : undefined;
      if (workload) this.#touched.set(workloadKey(workload), time);
      if (workload && isReadyService(pod)) serving.push(workloadKey(workload));
    }
    if (!was?.ready) {
      for (const incident of is?.ready === false ? [] : this.#register.all) {
        if ((incident.node(name)?.state ?? 'back') === 'back') continue;
        incident.nodeChanged(name, is ? 'back' : 'deleted', time);
        this.#withChangedNodes.add(incident);
      }
      return;
    }
    const departed = isBeingRetired(was) ? [] : this.#departures.from(name);
    if (serving.length + departed.length === 0 && (!is || isBeingRetired(was))) return;
    const incident = this.#fail(was, is ? 'failed' : 'deleted', time, time);
    // After a gap, the pods may be as they were before it.
    for (const key of serving) this.#noteLoss(key, incident, was, time, inferred ? 0 : 1);
    for (const key of departed) this.#noteLoss(key, incident, was, time, 0);
  }

  #fail(record: NodeRecord, state: FailedNode['state'], failedAt: number, time: number): Incident {
    const node = {
      name: record.name,
      zone: zoneOf(record),
      pool: poolOf(record),
      isSpot: isSpot(record),
      failedAt,
      state,
    };
    const related = this.#register.all.filter((incident) => incident.isRelatedTo(node, time));
    const incident =
      related.find((each) => each.node(node.name)) ??
      related.find(({ hasCasualties }) => hasCasualties) ??
      related[0] ??
      this.#open({ type: 'node', name: node.name }, time, time, this.#findings);
    incident.nodeFailed(node, time);
    return incident;
  }

  /** `firstSignAt` may be before the start, as where replicas crash one by one. */
  #open(scope: Origin['scope'], startedAt: number, firstSignAt: number, findingsBefore: Findings): Incident {
    const { from, to, reason } = this.#gap;
    const wasUnderWay = to === undefined || startedAt === to;
    const head = {
      id: this.newId(startedAt),
      scope,
      failedNodes: 0,
      scopeNodes: 0,
      startedAt,
      wasUnderWay,
      beforeAt: wasUnderWay ? from : firstSignAt - 1,
      worst: { time: startedAt, down: 0, missingReplicas: 0 },
      quietMs: this.timing.for,
      gaps: wasUnderWay && from !== undefined ? [{ from, to, reason }] : [],
      stacked: [],
    };
    return this.#register.add(new Incident(head, findingsBefore));
  }

  #noteLoss(key: string, incident: Incident, node: NodeRecord, time: number, count: number): void {
    const losses = this.#losses.get(key) ?? new Map<Incident, Loss>();
    const loss = losses.get(incident) ?? { nodes: [], time, latestAt: time, count: 0 };
    loss.nodes.push(node);
    loss.count += count;
    if (count > 0) loss.latestAt = time;
    this.#losses.set(key, losses.set(incident, loss));
    this.#touched.set(key, time);
  }

  #judge(key: string, time: number): Standing {
    const workload = parseWorkloadKey(key);
    const losses = this.#losses.get(key);
    this.#losses.delete(key);
    const isInIncident = this.#register.concerning(key, time).length > 0;
    const last = this.#standings.get(key) ?? this.#assumed(key, workload, time, losses !== undefined);
    // In a large failure, later changes to its pods may come before its turn does.
    const lastLossAt = losses && Math.max(this.#gap.to ?? 0, ...[...losses.values()].map((loss) => loss.latestAt));
    const serving = this.#serving.of(workload);
    const standing = nextStanding(this.context.view, workload, serving, last, lastLossAt ?? time, isInIncident);
    if (standing.usual > 0) this.#standings.set(key, standing);
    else this.#standings.delete(key);

    for (const [incident, { nodes, count, time: lostAt }] of standing.usual > 0 ? (losses ?? []) : []) {
      if (count === 0 && (standing.serving >= standing.usual || (isInIncident && !incident.casualty(key)))) continue;
      const since = Math.max(Math.min(lostAt, standing.downSince ?? lostAt), this.#gap.to ?? 0);
      const fewestReplicas = Math.max(0, Math.min(standing.serving, count > 0 ? last.serving - count : Infinity));
      incident.hit(
        { ...this.#speaker(workload, 'replicas-lost'), since, usualReplicas: standing.usual, fewestReplicas },
        warningsOfLoss(incident.findingsBefore ?? this.#findings, workload, nodes),
      );
      this.#register.link(key, incident);
    }
    const incidents = this.#register.concerning(key, time);
    for (const incident of incidents) {
      const isOthers = (other: Incident) => other.hasFailedNodes && other.casualty(key)?.recoveredAt === undefined;
      const isExplained = incidents.length > 1 && !incident.hasFailedNodes && incidents.some(isOthers);
      incident.update(key, standing, time, isExplained);
    }
    if (standing.downSince === undefined || incidents.length > 0) this.#falling.delete(key);
    else if (!this.#falling.has(key)) this.#falling.set(key, this.#findings);
    return standing;
  }

  /** For a workload that this process has not seen up. Only evidence says that it has been. */
  #assumed(key: string, workload: WorkloadRef, time: number, hasLostNodes: boolean): Standing {
    const { view } = this.context;
    const casualty = this.#register.concerning(key, time)[0]?.casualty(key);
    if (casualty) return { serving: casualty.replicas, usual: casualty.usualReplicas, downSince: casualty.downSince };
    const pods = [...view.podsOf(workload)].filter(isService);
    const { through = -Infinity, down } = this.#lastKnown;
    const isOld = ({ createdAt = Infinity }: { createdAt?: number } = {}) => createdAt < through;
    const wasUp = () =>
      !down.has(key) && (pods.some(isOld) || (isOld(controllerOf(view, workload)) && showsFault(view, workload, time)));
    if (pods.length > 0 && hasLostNodes) return { serving: Infinity, usual: Infinity };
    const isDownSinceThen = time === this.#firstLookAt && !pods.some(isReadyService) && pods.length > 0 && wasUp();
    return { serving: 0, usual: isDownSinceThen ? Infinity : 0 };
  }

  #confirmOutage(key: string, findingsBefore: Findings, now: number): void {
    const standing = this.#standings.get(key);
    const { view } = this.context;
    const workload = parseWorkloadKey(key);
    if (standing?.downSince === undefined || this.#touched.has(key)) return;
    const { downSince: since, belowSince = since, serving, usual } = standing;
    const { downFor } = this.timing;
    const isPlanned = (this.#rolledAt.get(key) ?? -Infinity) >= since - MINUTE_MS;
    const patienceMs = isPlanned ? Math.max(downFor, ROLLOUT_GRACE_MS) : downFor;
    if (now - since < (showsFault(view, workload, since) ? Math.min(downFor, this.timing.for) : patienceMs)) return;

    const incident = this.#open({ type: 'workload', name: key }, since, belowSince, findingsBefore);
    const isRefused = [...view.podsOf(workload)].some(({ refusal }) => refusal);
    const speaker = this.#speaker(workload, isRefused ? 'unschedulable' : 'short-of-replicas');
    incident.hit(
      { ...speaker, since, usualReplicas: usual, fewestReplicas: serving },
      warningsOfOutage(findingsBefore, workload, view),
    );
    incident.update(key, standing, since, false);
    const { from, to = now, reason } = this.#gap;
    if (from !== undefined && since < to) {
      incident.interrupt(from, reason);
      incident.resume(to);
    }
    this.#register.link(key, incident);
    this.#falling.delete(key);
  }

  #speaker(workload: WorkloadRef, rule: string) {
    return { workload, rule, isMuted: isSwitchedOff(rule, { type: 'workload', workload }, this.context) };
  }
}
