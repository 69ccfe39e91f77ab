import { workloadKey, type ClusterView, type WorkloadRef } from '@bayplan/cluster';
import { compareText, MINUTE_MS, sameContent } from '@bayplan/common';
import { rankOf } from '../findings';
import { stackingOf, type Findings, type Warning } from './citations';
import { commonTo, originOf, sameScope, sharedDomains, type Domains } from './origin';
import { observedMs, type Casualty, type CitedFinding, type FailedNode, type IncidentRecord } from './record';
import type { Standing } from './standing';
import { Timeline } from './timeline';
import { Toll } from './toll';

/** Nodes of one zone or pool that fail within this time of each other are taken to have one cause. */
const RELATED_MS = 3 * MINUTE_MS;
/** A failure that comes back within this time of its end is flapping. */
export const RECURS_WITHIN_MS = 5 * MINUTE_MS;
const MAX_FLAPPING_QUIET_MS = 10 * MINUTE_MS;
/** Findings follow the cluster by a moment, so what is stacked is read for a little longer. */
const FINDINGS_LAG_MS = 10_000;

type Head = Omit<IncidentRecord, 'nodes' | 'casualties' | 'events' | 'omittedEvents' | 'warnings'>;

const nameOf = ({ namespace, name }: WorkloadRef) => `${namespace}/${name}`;

const stateOf = ({ serving, usual, downSince }: Standing): Casualty['state'] =>
  usual === 0 ? 'removed' : downSince !== undefined ? 'down' : serving < usual ? 'short' : 'recovered';

/** One incident while it can still change. Failed nodes alone are none, so it has no record until it has a casualty. */
export class Incident {
  #head: Head;
  readonly #nodes: Map<string, FailedNode>;
  readonly #casualties: Map<string, Casualty>;
  readonly #warnings: Map<string, Warning>;
  readonly #timeline: Timeline;
  readonly #toll = new Toll();
  /** The zone and the pool that all its nodes share. Undefined without nodes. */
  #common: Domains | undefined;
  #record: IncidentRecord | undefined;
  #changedAt = 0;
  #hasNewNodes = false;
  #stackedFrom: Findings | undefined;

  /** `findingsBefore` does not outlast a restart. */
  constructor(
    { nodes = [], casualties = [], warnings = [], events, omittedEvents, ...head }: Head & Partial<IncidentRecord>,
    readonly findingsBefore?: Findings,
  ) {
    this.#head = head;
    this.#nodes = new Map(nodes.map((node) => [node.name, node]));
    this.#casualties = new Map(casualties.map((casualty) => [workloadKey(casualty.workload), casualty]));
    for (const casualty of this.#casualties.values()) this.#toll.replace(undefined, casualty);
    this.#common = commonTo(nodes);
    this.#warnings = new Map(warnings.map((warning) => [warning.id, warning]));
    this.#timeline = new Timeline(events, omittedEvents);
    this.#changedAt = Math.max(head.startedAt, events?.at(-1)?.time ?? 0);
  }

  get head(): Head {
    return this.#head;
  }

  /** The same object until anything in it changes. */
  get record(): IncidentRecord | undefined {
    if (this.#casualties.size === 0) return undefined;
    return (this.#record ??= {
      ...this.#head,
      nodes: this.nodes,
      casualties: [...this.#casualties.values()],
      events: this.#timeline.events,
      omittedEvents: this.#timeline.omitted,
      warnings: this.#warningsThatCameTrue(),
    });
  }

  get nodes(): FailedNode[] {
    return [...this.#nodes.values()];
  }

  get workloadKeys(): string[] {
    return [...this.#casualties.keys()];
  }

  /** From then on its recovery is believed. Failed nodes without a casualty are kept for those that may follow them. */
  get settlesAt(): number {
    const { endedAt = Infinity, quietMs } = this.#head;
    return this.#casualties.size > 0 ? endedAt + quietMs : this.#changedAt + RELATED_MS;
  }

  get hasCasualties(): boolean {
    return this.#casualties.size > 0;
  }

  get hasFailedNodes(): boolean {
    return this.#hasNode(({ state }) => state !== 'back');
  }

  node(name: string): FailedNode | undefined {
    return this.#nodes.get(name);
  }

  casualty(key: string): Casualty | undefined {
    return this.#casualties.get(key);
  }

  /** Whether what happens to that workload now is a part of this incident. */
  concerns(key: string, time: number): boolean {
    const casualty = this.casualty(key);
    return casualty !== undefined && time < (casualty.recoveredAt ?? Infinity) + this.#head.quietMs;
  }

  isRelatedTo(node: FailedNode, time: number): boolean {
    const isUnsettled = time < this.settlesAt;
    if (this.#nodes.has(node.name)) return isUnsettled;
    const shared = this.#common ? sharedDomains([this.#common, node]) : [];
    if (shared.length === 0) return false;
    const follows = ({ failedAt, state }: FailedNode) =>
      Math.abs(node.failedAt - failedAt) <= RELATED_MS && state !== 'back';
    const { scope, failedNodes, scopeNodes } = this.#head;
    const isInLostScope = shared.some(({ type }) => type === scope.type) && failedNodes * 2 > scopeNodes;
    return this.#hasNode(follows) || (isUnsettled && isInLostScope && this.hasFailedNodes && scope.type !== 'node');
  }

  nodeFailed(node: FailedNode, time: number): void {
    const { endedAt } = this.#head;
    const isNew = !this.#nodes.has(node.name);
    if (isNew) this.#hasNewNodes = true;
    else if (endedAt !== undefined) this.flapped(time - endedAt);
    this.#putNode(node, time);
    this.#common = commonTo(isNew && this.#common ? [this.#common, node] : this.nodes);
  }

  nodeChanged(name: string, state: FailedNode['state'], time: number): void {
    const node = this.#nodes.get(name);
    if (node && node.state !== state) this.#putNode({ ...node, state }, time);
  }

  /** It came back after that long a calm, so the next calm must last twice as long. */
  flapped(calmMs: number): void {
    this.#amend({ quietMs: Math.max(this.#head.quietMs, Math.min(2 * calmMs, MAX_FLAPPING_QUIET_MS)) });
  }

  /** Takes a workload that has just lost replicas. `update` must follow. */
  hit(
    about: Pick<Casualty, 'workload' | 'rule' | 'isMuted' | 'since' | 'usualReplicas' | 'fewestReplicas'>,
    warnings: readonly Warning[],
  ): void {
    const { workload, since, usualReplicas, fewestReplicas } = about;
    const known = this.casualty(workloadKey(workload));
    if (this.#casualties.size === 0) this.#amend({ startedAt: since, worst: { ...this.#head.worst, time: since } });
    for (const warning of warnings) if (!this.#warnings.has(warning.id)) this.#warnings.set(warning.id, warning);
    if (known?.wasDown && known.recoveredAt !== undefined) this.flapped(since - known.recoveredAt);
    const isNewlyShort = !known || known.recoveredAt !== undefined;
    if (isNewlyShort && fewestReplicas > 0 && this.#nodes.size > 0)
      this.#timeline.add('short', nameOf(workload), since);
    this.#put(
      {
        ...(known ?? { ...about, replicas: fewestReplicas, wasDown: false, downMs: 0 }),
        state: known?.state === 'down' ? 'down' : 'short',
        usualReplicas: Math.max(usualReplicas, known?.usualReplicas ?? 0),
        fewestReplicas: Math.min(fewestReplicas, known?.fewestReplicas ?? Infinity),
        recoveredAt: undefined,
      },
      since,
    );
  }

  /** `isExplained` says that whatever the workload still lacks is another incident's doing. */
  update(key: string, standing: Standing, time: number, isExplained: boolean): void {
    const last = this.casualty(key);
    if (!last) return;
    const state = isExplained ? 'recovered' : stateOf(standing);
    // Once it has recovered, a replica that comes and goes is everyday churn.
    if (last.recoveredAt !== undefined && state !== 'down') return;
    if (state === last.state && standing.serving === last.replicas) return;
    if (last.wasDown && last.recoveredAt !== undefined) this.flapped(time - last.recoveredAt);
    const isOver = state === 'recovered' || state === 'removed';
    const downSince = state === 'down' ? (last.downSince ?? standing.downSince) : undefined;
    const spellMs = downSince === undefined ? observedMs(last.downSince ?? time, time, this.#head.gaps) : 0;
    if (state !== last.state) {
      this.#timeline.add(state === 'short' ? 'up' : state, nameOf(last.workload), downSince ?? time);
    }
    this.#put(
      {
        ...last,
        state,
        replicas: standing.serving,
        fewestReplicas: isOver ? last.fewestReplicas : Math.min(last.fewestReplicas, standing.serving),
        wasDown: last.wasDown || state === 'down',
        downMs: last.downMs + spellMs,
        downSince,
        upSince: last.state === 'down' && state !== 'down' ? time : last.upSince,
        outageAt: downSince === undefined ? last.outageAt : this.#outageAt(last, downSince),
        recoveredAt: isOver ? time : undefined,
      },
      time,
    );
  }

  interrupt(lastSeenAt: number, reason: string): void {
    const { gaps } = this.#head;
    const last = gaps.at(-1);
    if (last && last.to === undefined) return;
    this.#amend({ gaps: [...gaps, { from: Math.max(lastSeenAt, this.#changedAt, last?.to ?? 0), reason }] });
  }

  resume(time: number): void {
    const { gaps } = this.#head;
    if (gaps.length === 0 || gaps.at(-1)?.to !== undefined) return;
    this.#amend({ gaps: gaps.map((gap) => ({ ...gap, to: gap.to ?? Math.max(time, gap.from) })) });
  }

  /** Works out what follows from the changes so far. Gives whether that has ended it. */
  conclude(view: ClusterView, findings: Findings, now: number): boolean {
    if (this.#casualties.size === 0) return false;
    const wasOpen = this.#head.endedAt === undefined;
    if (this.#hasNewNodes) this.#findOrigin(view, now);
    const isChanged = !this.#record;
    if (isChanged) this.#findWorstAndEnd();
    const hasEnded = wasOpen && this.#head.endedAt !== undefined;
    const isRecent = hasEnded || now <= this.settlesAt + FINDINGS_LAG_MS;
    if (isRecent && (isChanged || findings !== this.#stackedFrom)) this.#findStacked(findings);
    return hasEnded;
  }

  /** Those about workloads that went down come first, and then the worst. */
  #warningsThatCameTrue(): CitedFinding[] {
    const wentDown = ({ workload }: CitedFinding) => this.casualty(workloadKey(workload))?.wasDown === true;
    const isZone = this.#head.scope.type === 'zone';
    const isSpot = this.nodes.every((node) => node.isSpot);
    return [...this.#warnings.values()]
      .filter((each) => !each.of || (each.of === 'zone' ? isZone || wentDown(each) : isSpot && wentDown(each)))
      .map(({ of: _, ...cited }) => cited)
      .sort((a, b) => Number(wentDown(b)) - Number(wentDown(a)) || compareText(rankOf(a), rankOf(b)));
  }

  /** One that was down when it was found may have been told of long ago. */
  #outageAt({ upSince = -Infinity, outageAt }: Casualty, downSince: number): number | undefined {
    const { quietMs, wasUnderWay, startedAt } = this.#head;
    const isFlap = downSince - upSince <= Math.max(quietMs, RECURS_WITHIN_MS);
    return isFlap || (wasUnderWay && downSince <= startedAt) ? outageAt : downSince;
  }

  #findOrigin(view: ClusterView, now: number): void {
    const [last, origin] = [this.#head, originOf(view, this.nodes)];
    const hasWidened = last.failedNodes > 0 && !sameScope(last, origin);
    this.#amend({ ...origin, ...(hasWidened && { widenedAt: now }) });
    this.#hasNewNodes = false;
  }

  #findWorstAndEnd(): void {
    const { ailing, down, missingReplicas } = this.#toll;
    const { worst } = this.#head;
    const isWorse = (down - worst.down || missingReplicas - worst.missingReplicas) > 0;
    const lastRecoveredAt = () =>
      [...this.#casualties.values()].reduce((latest, { recoveredAt = 0 }) => Math.max(latest, recoveredAt), 0);
    this.#amend({
      worst: isWorse ? { time: this.#changedAt, down, missingReplicas } : worst,
      endedAt: ailing > 0 ? undefined : lastRecoveredAt(),
    });
  }

  #findStacked(findings: Findings): void {
    this.#stackedFrom = findings;
    const stacked = (this.#toll.recovered > 0 ? [...this.#casualties.values()] : [])
      .filter(({ state }) => state === 'recovered')
      .flatMap(({ workload }) => stackingOf(findings, workload, this.findingsBefore));
    if (!sameContent(stacked, this.#head.stacked)) this.#amend({ stacked });
  }

  #hasNode(test: (node: FailedNode) => boolean): boolean {
    for (const node of this.#nodes.values()) if (test(node)) return true;
    return false;
  }

  #putNode(node: FailedNode, time: number): void {
    this.#nodes.set(node.name, node);
    this.#timeline.add(`node-${node.state}`, node.name, time);
    this.#touch(time);
  }

  #put(casualty: Casualty, time: number): void {
    const key = workloadKey(casualty.workload);
    this.#toll.replace(this.#casualties.get(key), casualty);
    this.#casualties.set(key, casualty);
    this.#touch(time);
  }

  #touch(time: number): void {
    this.#changedAt = Math.max(this.#changedAt, time);
    this.#record = undefined;
  }

  #amend(changes: Partial<Head>): void {
    this.#head = { ...this.#head, ...changes };
    this.#record = undefined;
  }
}
