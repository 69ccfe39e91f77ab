import type { ClusterView, Fields } from '@bayplan/cluster';
import type { NamespaceSet, Work } from '@bayplan/common';
import type { Schemas } from '@bayplan/manifests';
import { nodesLike } from '@bayplan/simulator';
import { requireNode, requireTarget } from '../../inventory';
import type { AdmittedStep, PoolReplacement, Step } from '../step';
import { successionsOf } from '../upgrade/new-nodes';
import { paceOf } from '../upgrade/pace';
import { Admission } from './admission';
import { admitManifest } from './manifest';
import { admitNodePatch } from './node-patch';
import { admitPatch } from './patch';

function* admitReplacement(admission: Admission, given: PoolReplacement<Fields>): Work<PoolReplacement> {
  const step = { ...given, patch: given.patch && admitNodePatch(admission, given.name, given.patch) };
  const successions = yield* successionsOf(admission.state, step);
  // It refuses a pace at which nothing would move.
  paceOf(step, successions);
  const nodes = successions.flatMap(({ heirs }) => heirs);
  admission.totals.add('nodes', nodes.length);
  yield* admission.addNodes(nodes);
  return step;
}

function* admitStep(admission: Admission, step: Step): Work<AdmittedStep> {
  const { state } = admission;
  if (step.type === 'apply') return { type: 'change', changes: yield* admitManifest(admission, step) };
  if (step.type === 'patch') {
    const workload = requireTarget(state.workloads(), step.workload);
    return { type: 'change', changes: [admitPatch(admission, workload, step.patch)] };
  }
  if (step.type === 'replace-pool') return yield* admitReplacement(admission, step);
  if (step.type === 'add-nodes') yield* admission.addNodes(nodesLike(state, requireNode(state, step.like), step.count));
  else if (step.type === 'scale') admission.scale(requireTarget(state.workloads(), step.workload), step.replicas);
  return step;
}

/** Goes through all the steps before any pod is placed, so that one that is invalid or too large is refused at once. */
export function* admitSteps(
  view: ClusterView,
  steps: readonly Step[],
  notes: Set<string>,
  schemas: Schemas | undefined,
  visible: NamespaceSet,
): Work<AdmittedStep[]> {
  const admission = new Admission(view, notes, schemas, visible);
  for (const step of steps) {
    if (step.type === 'add-nodes') admission.totals.add('nodes', step.count);
    else if (step.type === 'apply') admission.totals.add('objects', step.objects.length);
  }
  const admitted: AdmittedStep[] = [];
  for (const step of steps) {
    admitted.push(yield* admitStep(admission, step));
    yield;
  }
  return admitted;
}
