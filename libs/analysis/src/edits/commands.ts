import { stringify } from 'yaml';
import { type Fields, type Metadata, type WorkloadRef } from '@bayplan/cluster';
import { groupBy, sameContent } from '@bayplan/common';
import { kubectlCommand, type KubectlTarget } from '@bayplan/format';
import { formatTaint } from '@bayplan/scheduler';
import { ARGO_ROLLOUTS, patchOfRollout } from './argo-patches';
import { budgetPatch } from './budget-edits';
import { editOfType, patchesWorkload, stuckPods, type Change } from './change';
import { isClusterEdit, type ClusterEdit } from './edit';
import { callsOfRaise } from './limit-edits';
import { patchOf, touchesContainers } from './patch';
import { EditTarget } from './target';

// A change as a person carries it out: a shell line, and YAML for a repository.

/** Kubernetes reads YAML 1.1, in which a bare "on" or "no" is not a string. */
const toYaml = (document: Fields): string =>
  stringify(document, { version: '1.1', aliasDuplicateObjects: false, lineWidth: 0 });

const API_VERSIONS: Readonly<Record<string, string>> = {
  ReplicationController: 'v1',
  PodTemplate: 'v1',
  Job: 'batch/v1',
  CronJob: 'batch/v1',
  Rollout: 'argoproj.io/v1alpha1',
};

const namesOf = (records: readonly Metadata[]) => records.map(({ name }) => name);

/** A restart replaces the pods only where the controller rolls by itself. */
export function canRestart({ facts: { controller } }: EditTarget): boolean {
  const { paused, strategy } = controller ?? {};
  return !paused && strategy !== undefined && strategy.type !== 'OnDelete' && !strategy.partition;
}

/** The name by which kubectl knows a kind. */
export const resourceOf = (kind: string): string => (kind === 'Rollout' ? ARGO_ROLLOUTS : kind.toLowerCase());

function patchCall({ namespace, kind, name }: WorkloadRef, type: string, body: unknown): string[] {
  return ['-n', namespace, 'patch', resourceOf(kind), name, `--type=${type}`, '-p', JSON.stringify(body)];
}

/** Argo replaces the pods that are older than `restartAt`, which counts whole seconds. */
function restartCall({ view, workload }: EditTarget): string[] {
  const { namespace, kind, name } = workload;
  if (kind !== 'Rollout') return ['-n', namespace, 'rollout', 'restart', kind.toLowerCase(), name];
  const restartAt = new Date(view.now + 1000).toISOString().replace(/\.\d+/, '');
  return patchCall(workload, 'merge', { spec: { restartAt } });
}

/** kubectl's arguments that take a workload back to the revision before the one that it is rolling out. */
export function rollBackCall(workload: WorkloadRef): string[] {
  const { namespace, kind, name } = workload;
  return kind === 'Rollout'
    ? [...patchCall(workload, 'merge', { status: { abort: true } }), '--subresource=status']
    : ['-n', namespace, 'rollout', 'undo', kind.toLowerCase(), name];
}

/** The objects that a change patches, each with its part. An Argo Rollout's template may be another object's. */
function partsOf({ workload, templateHome }: EditTarget, change: Change): [WorkloadRef, Change][] {
  const { before, after } = change;
  const isApart = templateHome !== workload || (workload.kind === 'Rollout' && touchesContainers(change));
  if (!isApart) return [[workload, change]];
  const between = { ...after, spec: before.spec };
  // The strategy comes first, since the new template sets the update off.
  const parts: [WorkloadRef, Change][] = [
    [workload, { ...change, after: between }],
    [templateHome, { ...change, before: between }],
  ];
  return parts.filter(([, part]) => !sameContent(part.before, part.after));
}

/** kubectl's arguments for each call. Undefined where kubectl cannot do it. */
function callsFor(target: EditTarget, edit: ClusterEdit): string[][] | undefined {
  const { namespace } = target.workload;
  switch (edit.type) {
    case 'delete-pods':
    case 'move-pods':
      return [...groupBy(edit.pods, (pod) => pod.namespace)].map(([home, pods]) => [
        '-n',
        home,
        'delete',
        'pod',
        ...namesOf(pods),
        '--wait=false',
      ]);
    case 'restart':
      return canRestart(target) ? [restartCall(target)] : [];
    case 'uncordon':
      return [['uncordon', ...namesOf(edit.nodes)]];
    case 'delete-nodes':
      return [['delete', 'node', ...namesOf(edit.nodes)]];
    case 'taint-nodes':
      return [['taint', 'node', ...namesOf(edit.nodes), formatTaint(edit.taint), '--overwrite']];
    case 'loosen-budget':
      return [
        [
          '-n',
          namespace,
          'patch',
          'poddisruptionbudget',
          edit.budget.name,
          '--type=merge',
          '-p',
          JSON.stringify(budgetPatch(edit)),
        ],
      ];
    case 'raise-limits':
      return callsOfRaise(edit);
    case 'mend-nodes':
    case 'add-nodes':
    case 'provide-claims':
      return undefined;
  }
}

function callsForPatch(target: EditTarget, change: Change): string[][] | undefined {
  if (!patchesWorkload(change)) return [];
  if (!target.isPatchable) return undefined;
  const patches = partsOf(target, change).map(([object, part]) => {
    const patch = object.kind === 'Rollout' ? patchOfRollout(part) : patchOf(object.kind, part);
    return patch && patchCall(object, patch.type, patch.body);
  });
  if (!patches.every((call) => call !== undefined)) return undefined;
  const stuck = namesOf(stuckPods(target, change));
  return [...patches, ...(stuck.length > 0 ? [['-n', target.workload.namespace, 'delete', 'pod', ...stuck]] : [])];
}

/** Null where any part needs a person: half of a change was not checked. */
export function commandOf(target: EditTarget, change: Change, kubectlTarget: KubectlTarget | undefined): string | null {
  const parts = [
    ...change.edits.filter(isClusterEdit).map((edit) => callsFor(target, edit)),
    callsForPatch(target, change),
  ];
  if (!parts.every((calls) => calls !== undefined)) return null;
  return parts
    .flat()
    .map((words) => kubectlCommand(kubectlTarget, ...words))
    .join(' && ');
}

export function yamlOf(target: EditTarget, change: Change, { forKustomize = false } = {}): string | null {
  const { workload, facts, templateHome } = target;
  const edit = editOfType(change, 'loosen-budget');
  if (edit) {
    const { budget } = edit;
    return toYaml({
      apiVersion: 'policy/v1',
      kind: budget.kind,
      metadata: { name: budget.name, namespace: workload.namespace },
      ...budgetPatch(edit),
    });
  }
  if (!patchesWorkload(change)) return null;
  const parts = templateHome === workload ? [[workload, change] as const] : partsOf(target, change);
  const documents = parts.map(([{ kind, name, namespace }, part]) => {
    const { body, podSpec } = patchOf(kind, part, { forKustomize });
    const heading = { apiVersion: API_VERSIONS[kind] ?? 'apps/v1', kind, metadata: { name, namespace } };
    if (kind === 'PodTemplate') return toYaml({ ...heading, template: { spec: podSpec } });
    return toYaml({ ...(facts.controller && heading), ...body });
  });
  return documents.join('---\n');
}
