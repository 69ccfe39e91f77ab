// Carries the release out in the simulator, in several orderings, and keeps what it brings.
import { objectKey, priorityOf } from '@bayplan/cluster';
import { groupBy, type NamespaceSet, type Work } from '@bayplan/common';
import { agree, counted, listed } from '@bayplan/format';
import { orderingAt, sequence, startingPointOf, type Ordering, type StartingPoint } from '@bayplan/simulator';
import { isAtLeast, worstFirst, type RuleContext, type Survival } from '../findings';
import { notesOn, play, whyUnknown, type PodOutcome } from '../simulation';
import { partialDumpWarnings } from '../wording';
import { isTransient, type Admitted, type Entry } from './admit';
import { atLeast, floorOf, withoutFloors } from './finding';
import { oneForEachHang } from './hung-rollouts';
import { brokenObjectives } from './objectives';
import { OutcomeJudge, type Held, type Outcome } from './outcome';
import { tryTransient } from './transient';
import { isNoise, severityByChance } from './weigh';

const MAX_ORDERINGS = 12;
const ORDERINGS_FOR_OBJECTIVES = 3;
/** For the further orderings together, in pods placed times nodes weighed, as in a what-if. */
const MAX_EFFORT = 5_000_000;

export type Brought = Held & { readonly survival?: Survival };

/** Ties fall by chance, and not against the workload as in the trial of a fix: how often it goes wrong is the question. */
function fairOrdering(index: number): Ordering {
  const next = sequence(index + MAX_ORDERINGS);
  return { ...orderingAt(index, () => 0), pickPod: (waiting) => next(waiting.length) };
}

/** One for each finding, at its worst. Where some orderings do not bring it, it says so and counts for less. */
function acrossOrderings<H extends Held>(orderings: readonly (readonly H[])[]): H[] {
  return [...groupBy(orderings.flat(), ({ finding }) => finding.id).values()].flatMap((all) => {
    const [worst] = all.toSorted((a, b) => worstFirst(a.finding, b.finding));
    if (!worst) return [];
    const { finding } = worst;
    const isAsBad = ({ finding: { severity } }: H) =>
      isAtLeast(severity, finding.severity === 'info' ? 'info' : 'warning');
    const count = all.filter(isAsBad).length;
    if (count === orderings.length) return worst;
    const severity = severityByChance(finding, count / orderings.length);
    const summary = `In ${count} of ${counted(orderings.length, 'simulated ordering')}: ${finding.summary}`;
    return severity ? { ...worst, finding: { ...finding, severity, summary } } : [];
  });
}

function notesOnDoubts(pods: readonly PodOutcome[]): string[] {
  const unknown = pods.filter(({ outcome }) => outcome === 'unknown');
  // Each pod of a StatefulSet has a claim of its own, and so a sentence of its own.
  const kindOf = (pod: PodOutcome) => whyUnknown(pod).replaceAll(/claims? [^\s,]+/g, 'claim');
  return [...groupBy(unknown, kindOf).values()].map((own) => {
    const names = [...new Set(own.map(({ workload, pod }) => objectKey(workload ?? pod)))].sort();
    return `Whether the pods of ${listed(names)} run could not be checked. ${own[0] ? whyUnknown(own[0]) : ''}`;
  });
}

function* release(
  start: StartingPoint,
  lasting: readonly Entry[],
  context: RuleContext,
  notes: Set<string>,
  visible: NamespaceSet,
) {
  const steps = [{ type: 'change' as const, changes: lasting.flatMap(({ change }) => change ?? []) }];
  const judge = new OutcomeJudge(context, lasting);
  const { scheduler } = context;
  const { simulation } = yield* play(start, steps, { scheduler }, notes, 'Simulating the release');
  yield { doing: 'Judging the release' };
  const first = yield* judge.judge(simulation);
  // Placeholders are meant to be left Pending.
  const needed = first.pods.filter(({ pod }) => priorityOf(pod) >= 0);
  for (const note of yield* notesOn(context.view, simulation, needed, visible)) notes.add(note);
  const effort = (simulation.attempts + 10) * Math.max(200, context.view.count('Node'));
  const others = simulation.attempts === 0 ? 0 : Math.min(MAX_ORDERINGS - 1, Math.floor(MAX_EFFORT / effort));
  const outcomes: [Outcome, ...Outcome[]] = [first];
  for (let index = 0; index < others; index++) {
    yield { doing: 'Trying other orders of events', done: index, total: others, unit: 'orders' };
    outcomes.push(
      yield* judge.judge((yield* play(start, steps, { scheduler, ordering: fairOrdering(index) })).simulation),
    );
  }
  return outcomes;
}

/** `survival` is the cluster's as it is, where there are objectives. */
export function* broughtBy(
  { before, entries, visible }: Admitted,
  given: RuleContext,
  notes: Set<string>,
): Work<Brought[]> {
  const changed = entries.filter(({ change }) => change);
  if (changed.length === 0) return [];
  const { settings, survival } = given;
  const start = yield* startingPointOf(before, given.scheduler);
  const context = { ...given, view: start.view, settings: withoutFloors(settings), survival: undefined };
  const lasting = changed.filter(({ record }) => !isTransient(record));
  const outcomes = yield* release(start, lasting, context, notes, visible);
  const [first] = outcomes;
  const brought: Brought[] = acrossOrderings(outcomes.map((outcome) => outcome.brought));
  if (survival) {
    yield { doing: 'Checking the objectives' };
    const views = outcomes.slice(0, ORDERINGS_FOR_OBJECTIVES).map(({ view }) => view);
    brought.push(...acrossOrderings(yield* brokenObjectives(context, survival, views)));
  }
  const pods = [...first.pods];
  for (const entry of changed.filter(({ record }) => isTransient(record))) {
    const outcome = yield* tryTransient(entry, { ...context, view: first.view });
    const known = new Set(brought.map(({ finding }) => finding.id));
    brought.push(...(outcome?.brought.filter(({ finding }) => !known.has(finding.id)) ?? []));
    pods.push(...(outcome?.pods ?? []));
  }
  const doubts = notesOnDoubts(pods.filter(({ pod }) => visible.has(pod.namespace)));
  for (const note of [...partialDumpWarnings(before), ...doubts]) notes.add(note);
  const { remaining } = first;
  if (remaining.length > 0) {
    notes.add(
      `The cluster has ${agree(remaining.length, 'this finding', 'these findings')} already, and the change is no worse: ${listed(remaining)}.`,
    );
  }
  const told = brought
    .filter((held) => !isNoise(before, held, settings))
    .map((held) => {
      const { finding } = held;
      return {
        ...held,
        finding: { ...finding, severity: atLeast(finding.severity, floorOf(settings, finding.rule) ?? 'info') },
      };
    });
  const own = told.filter(({ finding: { namespace } }) => namespace === null || visible.has(namespace));
  if (own.length < told.length)
    notes.add(`It also brings ${counted(told.length - own.length, 'finding')} to other teams' workloads.`);
  return yield* oneForEachHang(own, given.scheduler);
}
