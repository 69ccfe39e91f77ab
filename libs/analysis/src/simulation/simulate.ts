import type { ClusterView, UsageSample } from '@bayplan/cluster';
import { EVERY_NAMESPACE, type NamespaceSet } from '@bayplan/common';
import { counted, type KubectlTarget } from '@bayplan/format';
import type { Schemas } from '@bayplan/manifests';
import type { SchedulerConfig } from '@bayplan/scheduler';
import { priceWhatIf } from '../money';
import { admitSteps } from './admission';
import { notesOn } from './notes';
import { notesOnDrains, qualified } from './order-wording';
import { basisOf, worstRun } from './orders';
import { openingFor } from './own-harm';
import { isLoss } from './play';
import { mayGetNode } from './pod-outcomes';
import { report } from './report';
import type { Step } from './step';
import { notesOnLoads, survivorLoadsOf } from './survivors';
import { notesOnRehearsals, notesOnReplacement } from './upgrade/notes';
import { reportUpgrade } from './upgrade/report';

const MAX_LOAD_NOTES = 5;

interface SimulateOptions {
  readonly usage?: UsageSample;
  readonly kubectlTarget?: KubectlTarget;
  /** False leaves the node autoscalers out. */
  readonly autoscalers?: boolean;
  /** The verdict is the same whatever this is. Notes and reasons are given only for these. */
  readonly visible?: NamespaceSet;
}

/**
 * What Kubernetes would do after these steps. Manifests and patches need the schemas. Throws a UserError for a name
 * that the cluster does not have, for what the API server would refuse, and for steps beyond the limits.
 */
export function* simulate(
  before: ClusterView,
  given: readonly Step[],
  scheduler: SchedulerConfig,
  schemas?: Schemas,
  { usage, kubectlTarget, autoscalers, visible = EVERY_NAMESPACE }: SimulateOptions = {},
) {
  const notes = new Set<string>();
  yield { doing: 'Preparing the simulation' };
  const steps = yield* admitSteps(before, given, notes, schemas, visible);
  const basis = yield* basisOf(before, scheduler, autoscalers);
  const early = basis.start.view.count('Node') - before.count('Node');
  if (early > 0)
    notes.add(`Autoscalers are taken to have added ${counted(early, 'node')} already, for pods that are Pending now.`);
  const run = yield* worstRun(basis, steps, { notes, showsProgress: true });
  yield { doing: 'Writing the report' };
  const { simulation, replacedPools, pods, workloads, orders } = run;
  const own = workloads.filter(({ namespace }) => visible.has(namespace));
  const loads = isLoss(steps) ? yield* survivorLoadsOf(before, usage, own) : [];
  for (const note of [...replacedPools.flatMap(notesOnReplacement), ...notesOnRehearsals(before, steps)])
    notes.add(note);
  for (const note of [...notesOnDrains(steps), ...(yield* notesOn(before, simulation, pods, visible))]) notes.add(note);
  const answer = yield* report(before, run, visible);
  const { upgrade, opening, closing } = yield* reportUpgrade(replacedPools, workloads, scheduler, kubectlTarget);
  // Nodes that go because pods do not run are no saving, and nobody adds nodes to have them taken away.
  const runsOn =
    autoscalers !== false &&
    ['unharmed', 'interrupted'].includes(answer.verdict) &&
    steps.every(({ type }) => ['scale', 'change', 'drain'].includes(type));
  return {
    ...answer,
    money: yield* priceWhatIf(basis.start.view, simulation, { runsOn, mayGrow: pods.some(mayGetNode) }),
    summary: qualified(
      before,
      [...openingFor(run, visible), ...opening, answer.summary, ...closing].join(' '),
      orders,
      answer.verdict,
    ),
    upgrade,
    orders,
    notes: [...notesOnLoads(loads, MAX_LOAD_NOTES), ...notes],
  };
}
