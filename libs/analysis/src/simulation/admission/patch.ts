import {
  controllerOf,
  isController,
  isFields,
  normalise,
  share,
  workloadKey,
  type ControllerRecord,
  type Fields,
  type PodSpec,
  type WorkloadRef,
} from '@bayplan/cluster';
import { formatAmount, resourceNoun, unknownName } from '@bayplan/format';
import { sameContent, UserError } from '@bayplan/common';
import {
  placementFieldsOfPatch,
  strategicMerge,
  updateProblems,
  validateObject,
  validatePatch,
  type Problem,
} from '@bayplan/manifests';
import type { Change } from '../step';
import { refuseFor, refusePinnedTemplate, type Admission } from './admission';
import { requireModestSize } from './limits';
import { manifestOf } from './manifest-of';

const templatePath = ({ kind }: ControllerRecord) =>
  kind === 'CronJob' ? ['spec', 'jobTemplate', 'spec', 'template'] : ['spec', 'template'];

const partAt = (document: Fields, path: readonly string[]): Fields =>
  path.reduce((parent, field) => (isFields(parent[field]) ? parent[field] : {}), document);

const itemsOf = (list: unknown): Fields[] => (Array.isArray(list) ? list.filter(isFields) : []);

const containersOf = (spec: PodSpec | undefined) => [...(spec?.containers ?? []), ...(spec?.initContainers ?? [])];

const refusal = (problem: string) => new UserError(`The patch cannot be applied: ${problem}`);

/** A patch may say which object it is for, but cannot make it another. */
function identityProblems({ kind, namespace, name }: ControllerRecord, patch: Fields): Problem[] {
  const metadata = partAt(patch, ['metadata']);
  const parts = [
    ['kind', patch['kind'], kind],
    ['metadata.namespace', metadata['namespace'], namespace],
    ['metadata.name', metadata['name'], name],
  ] as const;
  return parts.flatMap(([path, given, own]) => (given && given !== own ? { path, message: 'cannot be changed' } : []));
}

/** Their values are not kept to compare with, but there is no reason to patch them other than to change them. */
const statefulSetProblems = (patch: Fields): Problem[] =>
  ['serviceName', 'volumeClaimTemplates']
    .filter((field) => field in partAt(patch, ['spec']))
    .map((field) => ({ path: `spec.${field}`, message: 'cannot be changed, so leave it out of the patch' }));

/** A patch finds volumes by name and ports by `containerPort`, and a record keeps neither. */
function refuseUnknowable(controller: ControllerRecord, patch: Fields): void {
  const spec = controller.template?.spec;
  const part = partAt(patch, [...templatePath(controller), 'spec']);
  const withHostPorts = containersOf(spec).flatMap(({ name, hostPorts }) => (hostPorts ? name : []));
  const touchesPorts = [...itemsOf(part['containers']), ...itemsOf(part['initContainers'])].some(
    (container) => 'ports' in container && withHostPorts.includes(String(container['name'])),
  );
  const mayReplaceClaim = (volume: Fields) =>
    ['persistentVolumeClaim', '$patch', '$retainKeys'].some((field) => field in volume);
  const what =
    touchesPorts || 'hostNetwork' in part
      ? 'ports'
      : spec?.claims && itemsOf(part['volumes']).some(mayReplaceClaim) && 'volumes';
  if (what) throw refusal(`too little is kept of a workload's ${what} to merge it. Apply the whole manifest instead.`);
}

/** A mistyped name would add a container, which has no image. */
function unknownContainers(controller: ControllerRecord, patch: Fields): Problem[] {
  const path = [...templatePath(controller), 'spec'];
  const known = new Set(containersOf(controller.template?.spec).map(({ name }) => name));
  for (const list of ['containers', 'initContainers']) {
    const items = itemsOf(partAt(patch, path)[list]);
    const index = items.findIndex(({ name, image, $patch }) => !image && !$patch && !known.has(String(name)));
    if (index < 0) continue;
    const hint = unknownName('container', String(items[index]?.['name']), known).slice(0, -1);
    return [{ path: `${path.join('.')}.${list}[${index}].image`, message: `is required in a new container. ${hint}` }];
  }
  return [];
}

/** What is kept of a workload is not all of it, so only what the patch brings about is held against it. */
function newProblems({ target }: Admission, manifest: Fields, merged: Fields): Problem[] {
  const before = new Set(validateObject(manifest, target).problems.map(({ path, message }) => `${path} ${message}`));
  return validateObject(merged, target).problems.filter(({ path, message }) => !before.has(`${path} ${message}`));
}

/** A record does not tell a request that equals its limit from one that was left to default to it. */
function noteRaisedLimits({ notes }: Admission, before: PodSpec | undefined, after: PodSpec | undefined): void {
  for (const { name, requests, limits } of containersOf(after)) {
    const was = containersOf(before).find((container) => container.name === name);
    for (const [resource, limit] of Object.entries(was?.limits ?? {})) {
      if (was?.requests[resource] !== limit || requests[resource] !== limit || limits[resource] === limit) continue;
      notes.add(
        `The container ${name} is taken to keep its ${resourceNoun(resource)} request of ${formatAmount(resource, limit)}. If its manifest gives only a limit, the request follows that: put it in the patch too.`,
      );
    }
  }
}

function recordFrom(manifest: Fields, controller: ControllerRecord): ControllerRecord {
  const result = normalise(controller.kind, manifest);
  if (result.outcome !== 'record' || !isController(result.record)) {
    throw refusal(`${result.outcome === 'odd' ? result.problem : 'it is no workload'}.`);
  }
  const {
    replicas,
    selector,
    strategy,
    paused,
    parallelPodManagement,
    template,
    restartAt = controller.restartAt,
  } = result.record;
  const was = controller.template?.spec;
  const spec =
    template &&
    share({
      ...template.spec,
      nodeName: was?.nodeName,
      localStorage: was?.localStorage ?? template.spec.localStorage,
      localVolumes: was?.localVolumes ?? template.spec.localVolumes,
      imageVolumes: template.spec.imageVolumes ?? was?.imageVolumes,
      requiredFeatures: template.spec.requiredFeatures ?? was?.requiredFeatures,
      podGroup: template.spec.podGroup ?? was?.podGroup,
      sharedResourceClaims:
        template.spec.sharedResourceClaims ?? (template.spec.resourceClaims && was?.sharedResourceClaims),
      inlineDisks: was?.inlineDisks ?? template.spec.inlineDisks,
    });
  const changes = { replicas, selector, strategy, paused, parallelPodManagement, restartAt };
  return { ...controller, ...changes, template: template && spec && { ...template, spec } };
}

export function admitPatch(admission: Admission, workload: WorkloadRef, patch: Fields): Change {
  const controller = controllerOf(admission.state, workload);
  if (!controller)
    throw new UserError(`${workloadKey(workload)} cannot be patched: only its pods were read, and not its manifest.`);
  const subject = `the patch of ${workloadKey(workload)}`;
  requireModestSize(subject, patch);
  admission.accept(subject, validatePatch(controller.kind, patch, admission.target));
  refuseFor(subject, [
    ...identityProblems(controller, patch),
    ...(controller.kind === 'StatefulSet' ? statefulSetProblems(patch) : []),
    ...unknownContainers(controller, patch),
  ]);
  if ('workloadRef' in partAt(patch, ['spec']))
    throw refusal('it changes workloadRef. Apply the whole manifest instead.');
  refuseUnknowable(controller, patch);
  refusePinnedTemplate(subject, partAt(patch, ['spec', 'template']));

  const manifest = manifestOf(controller);
  // Only the fields that a link keeps are merged, so that the link gives the same answer.
  const merged = strategicMerge(manifest, placementFieldsOfPatch(patch));
  refuseFor(subject, newProblems(admission, manifest, merged));
  const changed = recordFrom(merged, controller);
  refuseFor(subject, updateProblems(controller, changed));
  const path = templatePath(controller);
  const restarts = !sameContent(partAt(manifest, path), partAt(merged, path));
  if (restarts && controller.kind === 'Job' && !controller.paused) {
    refuseFor(subject, [{ path: 'spec.template', message: 'cannot be changed' }]);
  }
  const change = admission.changeController(changed, restarts);
  noteRaisedLimits(admission, controller.template?.spec, changed.template?.spec);
  return change;
}
