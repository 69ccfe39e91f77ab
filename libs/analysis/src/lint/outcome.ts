// The findings that one simulated release brings.
import {
  isActive,
  objectKey,
  priorityOf,
  sameWorkload,
  workloadKey,
  type ClusterView,
  type PodRecord,
  type WorkloadRef,
} from '@bayplan/cluster';
import { groupBy, type Work } from '@bayplan/common';
import { capitalised, counted, listed } from '@bayplan/format';
import { refusedCreationsIn, type Simulation, type SimulationEvent } from '@bayplan/simulator';
import {
  findingsOf,
  isSwitchedOff,
  workloadOrPodOf,
  type JudgedFinding,
  type RuleCheck,
  type RuleContext,
} from '../findings';
import { podOutcomesOf, reasonFor, type PodOutcome } from '../simulation';
import { WorkloadFacts } from '../spread';
import { describeAdmissionRefusal } from '../wording';
import { entryFor, limitsPods } from './sites';
import type { Entry } from './admit';
import { findingOn, PREEMPTS_PODS, subjectFor } from './finding';
import { isBrought, weighed, withLostZones } from './weigh';

/** A finding, and the simulated cluster in which it holds. */
export interface Held {
  readonly finding: JudgedFinding;
  readonly view: ClusterView;
  /** How that came about. */
  readonly events?: readonly SimulationEvent[];
  /** Its summary says all: its rule did not find it, and could not tell its cause. */
  readonly isFinal?: boolean;
}

export interface Outcome {
  readonly view: ClusterView;
  readonly pods: readonly PodOutcome[];
  readonly brought: readonly Held[];
  /** The IDs of the changed workloads' warnings that were there before. */
  readonly remaining: readonly string[];
}

const ownerOf = (view: ClusterView, pod: PodRecord): WorkloadRef =>
  view.workloadOf(pod) ?? { namespace: pod.namespace, kind: 'Pod', name: pod.name };

/** A real controller records why its pods are refused, and the rules go by that. */
function withFailures({ view, events }: Simulation): ClusterView {
  const state = view.fork();
  for (const event of refusedCreationsIn(events)) {
    const { namespace, owner } = event.pod;
    const set = owner?.kind === 'ReplicaSet' ? state.get('ReplicaSet', namespace, owner.name) : undefined;
    if (set && event.why !== 'predecessor-not-ready')
      state.put({ ...set, failure: describeAdmissionRefusal(event, event.pod) });
  }
  return state;
}

export const stopsPods = ({ traits, severity }: JudgedFinding) =>
  severity !== 'info' && traits.some((trait) => trait === 'pending' || trait === 'failing');

/** No rule speaks of a pod that was never created or has only just been bound, and each of those is sure not to run. */
function strandedBy(view: ClusterView, workload: WorkloadRef, pods: readonly PodOutcome[]): JudgedFinding[] {
  const stuck = pods.filter(
    ({ outcome, event }) =>
      outcome === 'stranded' &&
      (event.type === 'cannot-start' || (event.type === 'not-created' && event.why !== 'predecessor-not-ready')),
  );
  const [first] = stuck;
  if (!first || priorityOf(first.event.pod) < 0) return [];
  const { hasOldPods, placement } = new WorkloadFacts(view, workload);
  const summary = `${counted(stuck.length, 'new pod does', 'new pods do')} not run. ${reasonFor(first)}`;
  const rule = hasOldPods && placement.hasSpread ? 'stuck-rollout' : 'short-of-replicas';
  return [findingOn(workload, rule, 'warning', summary, ['failing'])];
}

/** Pods of negative priority are there to be preempted. */
function preemptions(view: ClusterView, pods: readonly PodOutcome[], entries: readonly Entry[]): JudgedFinding[] {
  const victims = pods.filter(({ pod, preemptedBy }) => preemptedBy && priorityOf(pod) >= 0 && pod.node !== undefined);
  const byPreemptor = groupBy(victims, ({ preemptedBy }) => {
    const preemptor = preemptedBy && (preemptedBy.workload ?? ownerOf(view, preemptedBy.pod));
    return preemptor && entryFor(entries, preemptor)?.record;
  });
  return [...byPreemptor].map(([preemptor, own]) => {
    const names = [...new Set(own.map(({ pod, workload }) => objectKey(workload ?? pod)))].sort();
    const lost = own.filter(({ outcome }) => outcome !== 'placed' && outcome !== 'unknown').length;
    const fate =
      lost > 0
        ? `${capitalised(counted(lost, 'victim does', 'victims do'))} not run again.`
        : 'They start again elsewhere.';
    const summary = `Its pods find room only by preempting ${counted(own.length, 'pod')} of ${listed(names)}. ${fate}`;
    return findingOn(preemptor, PREEMPTS_PODS, 'warning', summary);
  });
}

const IN_THE_NAMESPACE = ['budget-blocks-drain', 'ineffective-rule'];

/** Compares simulated releases with the cluster that they started from. */
export class OutcomeJudge {
  readonly #before = new Map<string, JudgedFinding[]>();
  readonly #changed: readonly Entry[];

  constructor(
    private readonly context: RuleContext,
    entries: readonly Entry[],
  ) {
    this.#changed = entries.filter(({ change }) => change);
  }

  /**
   * Another workload answers to every rule if the release moves its pods. Otherwise only budgets, rules and limits of
   * its namespace bear on it: nearly any new pod takes room that some other team's next rollout could have used.
   */
  #subjects(view: ClusterView, moved: readonly WorkloadRef[]): [WorkloadRef, (rule: RuleCheck) => boolean][] {
    const everyRule = ({ reads }: RuleCheck) => !reads.includes('usage') && !reads.includes('survival');
    const namespaces = new Set(this.#changed.map(({ record }) => record.namespace));
    const limited = new Set(this.#changed.filter(limitsPods).map(({ record }) => record.namespace));
    const subjects = new Map<string, [WorkloadRef, (rule: RuleCheck) => boolean]>();
    for (const workload of view.workloads().filter(({ namespace }) => namespaces.has(namespace))) {
      const rules = [...IN_THE_NAMESPACE, ...(limited.has(workload.namespace) ? ['rollout-will-block'] : [])];
      subjects.set(workloadKey(workload), [workload, ({ name }) => rules.includes(name)]);
    }
    const own = this.#changed.flatMap(({ change, record }) => (change?.type === 'other' ? [] : record));
    for (const { namespace, kind, name } of [...own, ...moved])
      subjects.set(workloadKey({ namespace, kind, name }), [{ namespace, kind, name }, everyRule]);
    return [...subjects.values()];
  }

  #findingsIn(view: ClusterView, workload: WorkloadRef, only: (rule: RuleCheck) => boolean): JudgedFinding[] {
    return findingsOf(workload, { ...this.context, view }, only).flatMap((finding) => weighed(view, finding) ?? []);
  }

  #was({ id, rule }: JudgedFinding, workload: WorkloadRef): JudgedFinding | undefined {
    const key = `${rule} ${workloadKey(workload)}`;
    const known = this.#before.get(key) ?? this.#findingsIn(this.context.view, workload, ({ name }) => name === rule);
    this.#before.set(key, known);
    return known.find((finding) => finding.id === id);
  }

  *judge(simulation: Simulation): Work<Outcome> {
    const [before, view] = [this.context.view, withFailures(simulation)];
    const pods = yield* podOutcomesOf(before, simulation);
    // A node that an autoscaler adds brings pods of every DaemonSet, and a pod that was Pending may find room.
    const concerned = pods.filter(({ pod }) => isActive(pod) && !before.pendingPods().has(pod));
    const byWorkload = groupBy(concerned, ({ pod, workload }) => workloadKey(workload ?? ownerOf(view, pod)));
    const moved = [...byWorkload.values()].flatMap(([first]) =>
      first ? (first.workload ?? ownerOf(view, first.pod)) : [],
    );
    const [brought, remaining]: [Held[], string[]] = [[], []];
    const unruled = preemptions(view, pods, this.#changed);
    for (const [workload, only] of this.#subjects(view, moved)) {
      const findings = this.#findingsIn(view, workload, only);
      const isOwn = this.#changed.some(({ record }) => sameWorkload(record, workload));
      const { hasOldPods } = findings.length > 0 ? new WorkloadFacts(view, workload) : { hasOldPods: false };
      const isStopped = findings.some(stopsPods);
      for (const finding of findings) {
        // The next rollout is of no interest while this one's pods do not run.
        if (finding.traits.includes('rollout') && isStopped && !hasOldPods && !stopsPods(finding)) continue;
        const isNews = isBrought({ view: before, finding: this.#was(finding, workload) }, { view, finding });
        if (isNews && (isOwn || finding.severity !== 'info' || finding.rule === 'ineffective-rule'))
          brought.push({ finding: withLostZones(before, finding), view, events: simulation.events });
        else if (isOwn && finding.severity !== 'info') remaining.push(finding.id);
      }
      const hangs =
        hasOldPods && findings.some(({ traits, severity }) => traits.includes('rollout') && severity !== 'info');
      if (!isStopped && !hangs)
        unruled.push(...strandedBy(view, workload, byWorkload.get(workloadKey(workload)) ?? []));
      yield;
    }
    for (const finding of unruled) {
      const subject = subjectFor(workloadOrPodOf(finding));
      if (!isSwitchedOff(finding.rule, subject, { ...this.context, view }))
        brought.push({ finding, view, isFinal: true });
    }
    return { view, pods, brought, remaining };
  }
}
