// Jobs, hooks and other pods that end by themselves. Each needs room for one pod, beside all that the release leaves running.
import { imaginedPod, isEligible, type ClusterView, type PodRecord } from '@bayplan/cluster';
import type { Work } from '@bayplan/common';
import { fitOf, type SchedulerConfig } from '@bayplan/scheduler';
import { nextRevision, simulate, workloadRefOf, type Action } from '@bayplan/simulator';
import type { RuleContext } from '../findings';
import type { Entry } from './admit';
import { OutcomeJudge, type Outcome } from './outcome';

function actionsFor(view: ClusterView, { change }: Entry): Action[] {
  if (change?.type === 'pod') return [{ type: 'create-pods', pods: [change.record] }];
  if (change?.type !== 'controller' || change.record.paused || change.record.replicas === 0) return [];
  const { record } = change;
  const { namespace, kind, name } = record;
  const revision = nextRevision(view, workloadRefOf(record), record.template);
  return [
    { type: 'put', records: [record] },
    { type: 'create-pods', pods: [imaginedPod(namespace, `${name}~new`, { ...revision, owner: { kind, name } })] },
  ];
}

/** Only other pods are in its way on some node, and they may have gone by the time it runs. */
function mayFitLater(view: ClusterView, pod: PodRecord, scheduler: SchedulerConfig | undefined): boolean {
  const fit = fitOf(view, pod, scheduler);
  const passes = (name: string) =>
    fit.refusals(name).every((refusal) => refusal.kind === 'resource' && refusal.asked <= refusal.allocatable);
  return view.nodes().some((node) => isEligible(pod.spec, node) && passes(node.name));
}

export function* tryTransient(entry: Entry, context: RuleContext): Work<Outcome | undefined> {
  const { view, scheduler } = context;
  const actions = actionsFor(view, entry);
  if (actions.length === 0) return undefined;
  const outcome = yield* new OutcomeJudge(context, [entry]).judge(yield* simulate(view, actions, { scheduler }));
  const refused = outcome.pods.find(({ event, displaced }) => event.type === 'refused' && !displaced)?.event.pod;
  const mayWait =
    !refused ||
    (refused.spec.priority ?? 0) < 0 ||
    (entry.record.kind === 'CronJob' && mayFitLater(outcome.view, refused, scheduler));
  const brought = outcome.brought.map((held) =>
    held.finding.traits.includes('pending') && held.finding.severity === 'info' && !mayWait
      ? { ...held, finding: { ...held.finding, severity: 'warning' as const } }
      : held,
  );
  return { ...outcome, brought };
}
