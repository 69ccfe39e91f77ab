import {
  areSiblings,
  guessedDeployment,
  isController,
  referrersOf,
  type ClusterRecord,
  type ClusterView,
  type Kind,
  type Transition,
  type WorkloadRef,
} from '@bayplan/cluster';
import { sameContent, type Work } from '@bayplan/common';
import { subjectKey, subjectOfFinding, worstFirst, type JudgedFinding, type Subject } from './finding';
import { judge, subjectsOf } from './judge';
import type { Input, RuleCheck, RuleContext } from './rule';
import { SortedFindings } from './sorted-findings';

/** The last four say which nodes may come. */
const REACH_ALL = new Set<Kind>([
  'Node',
  'Namespace',
  'ClusterInfo',
  'NodePool',
  'ConfigMap',
  'ConfiguredPool',
  'PastNode',
]);

export interface FindingChanges {
  /** New, or different in any way. */
  readonly changed: readonly JudgedFinding[];
  /** As they last were. */
  readonly gone: readonly JudgedFinding[];
}

/**
 * Keeps the findings of a view that changes. Each subject is judged in one step, against the view as it then is,
 * so both kinds of work can be interleaved with changes and with each other.
 */
export class FindingsEngine {
  readonly #context: () => RuleContext;
  readonly #onFault: (error: unknown, subject: Subject) => void;
  readonly #bySubject = new Map<string, JudgedFinding[]>();
  readonly #byId = new Map<string, JudgedFinding>();
  readonly #touched = new Map<string, Subject>();
  /** The subjects that a rule asked to judge again, and the earliest time that was asked for. */
  readonly #timers = new Map<string, { readonly subject: Subject; readonly time: number }>();
  /** By id, each finding as it was when changes were last taken. */
  readonly #previous = new Map<string, JudgedFinding | undefined>();
  /** What has changed since the last sweep. Every rule reads `all`. */
  readonly #changed = new Set<Input | 'all'>(['all']);
  readonly #sorted = new SortedFindings();

  /** A subject that cannot be judged is reported to `onFault`, and keeps the findings it had. */
  constructor(context: () => RuleContext, onFault: (error: unknown, subject: Subject) => void) {
    this.#context = context;
    this.#onFault = onFault;
  }

  /** Worst first. A finding is the same object for as long as nothing in it changes. */
  list(): readonly JudgedFinding[] {
    return this.#sorted.list;
  }

  get(id: string): JudgedFinding | undefined {
    return this.#byId.get(id);
  }

  of(workload: WorkloadRef): readonly JudgedFinding[] {
    return this.#bySubject.get(subjectKey({ type: 'workload', workload })) ?? [];
  }

  /** Notes a change that the view already has. Nothing is judged yet, so a burst on one workload costs one judgement. */
  touch({ before, after }: Transition): void {
    const { view } = this.#context();
    for (const record of touchAlike(before, after) ? [after] : [before, after]) {
      if (!record) continue;
      for (const subject of subjectsTouchedBy(record, view)) this.#touched.set(subjectKey(subject), subject);
      this.#changed.add(REACH_ALL.has(record.kind) ? 'all' : 'others');
    }
  }

  touchWorkload(workload: WorkloadRef): void {
    this.#touched.set(subjectKey({ type: 'workload', workload }), { type: 'workload', workload });
  }

  /** For when the rules' settings have changed. */
  touchAll(): void {
    this.#changed.add('all');
  }

  touchUsage(): void {
    this.#changed.add('usage');
  }

  /** Notes the subjects whose time has come, and says whether there are any. */
  touchOverdue(): boolean {
    const { now } = this.#context().view;
    for (const [key, { subject, time }] of this.#timers) {
      if (time <= now && this.#timers.delete(key)) this.#touched.set(key, subject);
    }
    return this.#touched.size > 0;
  }

  *judgeTouched(): Work<void> {
    // A copy, so that a workload that keeps changing cannot keep this going.
    for (const [key, subject] of Array.from(this.#touched)) {
      this.#touched.delete(key);
      this.#judge(subject, this.#context().rules);
      yield;
    }
  }

  /** Judges whatever the changes so far may have reached indirectly. Those that come meanwhile call for another. */
  *sweep(): Work<void> {
    const isReached = ({ reads }: RuleCheck) =>
      this.#changed.has('all') || reads.some((input) => this.#changed.has(input));
    const rules = this.#context().rules.filter(isReached);
    if (rules.length === 0) return;
    this.#changed.clear();
    // A bare pod ceases to be a subject when its budget goes, and its finding must go too.
    const bare = [...this.#byId.values()].flatMap((finding) => (finding.pod && subjectOfFinding(finding)) || []);
    for (const subject of [...subjectsOf(this.#context().view), ...bare]) {
      this.#judge(subject, rules);
      yield;
    }
  }

  /** What differs since the last call. */
  takeChanges(): FindingChanges {
    const changed: JudgedFinding[] = [];
    const gone: JudgedFinding[] = [];
    for (const [id, before] of this.#previous) {
      const now = this.#byId.get(id);
      if (now && !sameContent(before, now)) changed.push(now);
      else if (!now && before) gone.push(before);
    }
    this.#previous.clear();
    return { changed, gone };
  }

  #judge(subject: Subject, rules: readonly RuleCheck[]): void {
    const judgeAgainAt = (time: number) => {
      const key = subjectKey(subject);
      if (time < (this.#timers.get(key)?.time ?? Infinity)) this.#timers.set(key, { subject, time });
    };
    try {
      this.#store(subject, rules, judge(subject, { ...this.#context(), judgeAgainAt }, rules));
    } catch (error) {
      this.#onFault(error, subject);
    }
  }

  #store(subject: Subject, rules: readonly RuleCheck[], verdicts: readonly JudgedFinding[]): void {
    const key = subjectKey(subject);
    const before = this.#bySubject.get(key) ?? [];
    const judged = verdicts.map((finding) => this.#keep(finding));
    const spared = before.filter((finding) => !rules.some(({ name }) => name === finding.rule));
    const findings = [...spared, ...judged];
    for (const finding of before) if (!findings.some(({ id }) => id === finding.id)) this.#set(finding.id, undefined);
    if (findings.length > 0) this.#bySubject.set(key, findings.sort(worstFirst));
    else this.#bySubject.delete(key);
  }

  #keep(finding: JudgedFinding): JudgedFinding {
    const known = this.#byId.get(finding.id);
    if (known && sameContent(known, finding)) return known;
    this.#set(finding.id, finding);
    return finding;
  }

  #set(id: string, finding: JudgedFinding | undefined): void {
    if (!this.#previous.has(id)) this.#previous.set(id, this.#byId.get(id));
    this.#sorted.replace(this.#byId.get(id), finding);
    if (finding) this.#byId.set(id, finding);
    else this.#byId.delete(id);
  }
}

/** Most changes are to a pod's status. */
const touchAlike = (a?: ClusterRecord, b?: ClusterRecord) =>
  a?.kind === 'Pod' && b?.kind === 'Pod' && a.node === b.node && areSiblings(a, b);

function subjectsTouchedBy(record: ClusterRecord, view: ClusterView): Subject[] {
  const { kind, namespace, name } = record;
  const workloads = (...refs: (WorkloadRef | undefined)[]) =>
    refs.filter((workload) => workload !== undefined).map((workload): Subject => ({ type: 'workload', workload }));
  if (record.kind === 'Node') return [{ type: 'node', name }];
  if (record.kind === 'Pod') {
    const workload = view.workloadOf(record);
    const own: Subject[] = workload ? workloads(workload) : [{ type: 'pod', namespace, name }];
    return record.node === undefined ? own : [...own, { type: 'node', name: record.node }];
  }
  if (!isController(record)) return [];
  // While a controller's record is missing, its pods are filed under its own name, or a Deployment guessed from it.
  const guessed = kind === 'ReplicaSet' ? guessedDeployment(record) : undefined;
  const referent = record.workloadRef && { namespace, kind: record.workloadRef.kind, name: record.workloadRef.name };
  const referrers = referrersOf(view, record).map((rollout) => view.workloadOf(rollout));
  return workloads(view.workloadOf(record), { namespace, kind, name }, guessed, referent, ...referrers);
}
