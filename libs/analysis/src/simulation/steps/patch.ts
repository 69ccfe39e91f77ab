import {
  controllerOf,
  formatAmount,
  isController,
  isFields,
  normalise,
  sameContent,
  share,
  unknownName,
  UserError,
  workloadKey,
  type ControllerRecord,
  type Fields,
  type PodSpec,
  type Work,
  type WorkloadRef,
} from '@bayplan/cluster';
import { resourceNoun } from '@bayplan/scheduler';
import type { Experiment } from '../experiment';
import { changeController } from './change-controller';
import { manifestOf } from './manifest-of';
import { strategicMerge } from './strategic-merge';

const POD_FIELDS = ['containers', 'affinity', 'nodeSelector', 'tolerations', 'topologySpreadConstraints'];
const SPEC_FIELDS = ['replicas', 'template', 'strategy', 'updateStrategy', 'paused'];

const templatePath = ({ kind }: ControllerRecord) =>
  kind === 'CronJob' ? ['spec', 'jobTemplate', 'spec', 'template'] : ['spec', 'template'];

const partAt = (document: Fields, path: readonly string[]): Fields =>
  path.reduce((parent, field) => (isFields(parent[field]) ? parent[field] : {}), document);

const itemsOf = (list: unknown): Fields[] => (Array.isArray(list) ? list.filter(isFields) : []);

const containersOf = (spec: PodSpec | undefined) => [...(spec?.containers ?? []), ...(spec?.initContainers ?? [])];

const refusal = (problem: string) => new UserError(`The patch cannot be applied: ${problem}`);

/** A field at the wrong depth would change nothing, and pass for a harmless change. */
function refuseMisplaced(controller: ControllerRecord, patch: Fields): void {
  const path = templatePath(controller);
  const atTop = SPEC_FIELDS.find((field) => field in patch);
  if (atTop) throw refusal(`${atTop} belongs under spec.`);
  for (let depth = 0; depth <= path.length; depth++) {
    const stray = POD_FIELDS.find((field) => field in partAt(patch, path.slice(0, depth)));
    if (stray) throw refusal(`${stray} belongs under ${path.join('.')}.spec.`);
  }
}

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

/** A mistyped name would add a container, which the API server refuses for having no image. */
function refuseUnknownContainers(before: PodSpec | undefined, after: PodSpec | undefined): void {
  const known = containersOf(before).map(({ name }) => name);
  const added = containersOf(after).find(({ name, image }) => !image && !known.includes(name));
  if (added) throw new UserError(unknownName('container', added.name, known));
}

/** A record does not tell a request that equals its limit from one that was left to default to it. */
function noteRaisedLimits({ notes }: Experiment, before: PodSpec | undefined, after: PodSpec | undefined): void {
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
  const { replicas, strategy, paused, template } = result.record;
  const was = controller.template?.spec;
  const spec =
    template &&
    share({
      ...template.spec,
      localStorage: was?.localStorage ?? template.spec.localStorage,
      inlineDisks: was?.inlineDisks ?? template.spec.inlineDisks,
    });
  return { ...controller, replicas, strategy, paused, template: template && spec && { ...template, spec } };
}

export function* patchWorkload(experiment: Experiment, workload: WorkloadRef, patch: Fields): Work<void> {
  const controller = controllerOf(experiment.state, workload);
  if (!controller)
    throw new UserError(`${workloadKey(workload)} cannot be patched: only its pods were read, and not its manifest.`);
  refuseMisplaced(controller, patch);
  refuseUnknowable(controller, patch);
  const manifest = manifestOf(controller);
  const merged = strategicMerge(manifest, patch);
  const changed = recordFrom(merged, controller);
  refuseUnknownContainers(controller.template?.spec, changed.template?.spec);
  noteRaisedLimits(experiment, controller.template?.spec, changed.template?.spec);
  const path = templatePath(controller);
  yield* changeController(experiment, changed, !sameContent(partAt(manifest, path), partAt(merged, path)));
  yield* experiment.settle();
}
