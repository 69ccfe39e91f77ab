import { placementFieldsOfNodePatch, type Step } from '@bayplan/analysis/simulation';
import type { SimulationStep } from '@bayplan/api/simulation';
import { EVERY_NAMESPACE, ForbiddenError, type NamespaceSet, type Work } from '@bayplan/common';
import { placementFieldsOfPatch, shareableOf } from '@bayplan/manifests';
import { formatYaml, ManifestReader } from '@bayplan/sources/manifests';
import { requireOwnObject } from './own-objects';

function requireOwnStep(step: Step, visible: NamespaceSet): void {
  if (step.type === 'apply') for (const object of step.objects) requireOwnObject(object, step.namespace, visible);
  if ('workload' in step && !visible.has(step.workload.namespace))
    throw new ForbiddenError('A step changes a workload outside the namespaces that you may see.');
}

export function* readSteps(given: readonly SimulationStep[], visible = EVERY_NAMESPACE): Work<Step[]> {
  const reader = new ManifestReader();
  const steps: Step[] = [];
  for (const step of given) {
    steps.push(step.type === 'apply' ? { ...step, objects: yield* reader.objects(step.manifest) } : step);
  }
  for (const step of steps) requireOwnStep(step, visible);
  return steps;
}

/** For steps that have been simulated, and so are valid. The dashboard puts only these in a link. */
export function* shareableSteps(steps: readonly Step[]): Work<SimulationStep[]> {
  const shareable: SimulationStep[] = [];
  for (const step of steps) {
    if (step.type === 'replace-pool') {
      shareable.push({ ...step, patch: step.patch && placementFieldsOfNodePatch(step.patch) });
      continue;
    }
    if (step.type !== 'apply') {
      shareable.push(step.type === 'patch' ? { ...step, patch: placementFieldsOfPatch(step.patch) } : step);
      continue;
    }
    const documents: string[] = [];
    for (const object of step.objects) {
      const kept = shareableOf(object);
      if (kept) documents.push(formatYaml(kept));
      yield;
    }
    shareable.push({ type: 'apply', manifest: documents.join('---\n'), namespace: step.namespace });
  }
  return shareable;
}
