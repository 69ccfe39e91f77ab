// Turns the manifests into the changes that they make to a cluster. What is there already is no change.
import {
  controllerOf,
  isController,
  normalise,
  objectKey,
  referrersOf,
  type ClusterRecord,
  type ClusterState,
  type ClusterView,
  type ControllerRecord,
  type Fields,
  type Metadata,
  type PodRecord,
  type WorkloadRef,
} from '@bayplan/cluster';
import { byName, compareText, sameContent, type NamespaceSet, type Work } from '@bayplan/common';
import { agree, listed } from '@bayplan/format';
import { lifecycleOf, type Problem, type Schemas } from '@bayplan/manifests';
import { hpasOf } from '@bayplan/simulator';
import {
  Admission,
  admitGiven,
  lacksReferent,
  Namespaces,
  noteNamesakes,
  problemsOfStoring,
  readGiven,
  turnOf,
  type Change,
  type Given,
} from '../simulation';
import type { LintFinding } from './finding';
import { refusalOf, type Candidate } from './screen';

/** An object of the manifests, as it would be stored. */
export interface Entry extends Candidate {
  readonly record: ClusterRecord;
  /** The cluster's. */
  readonly old: ClusterRecord | undefined;
  /** Undefined where the cluster has it so already. */
  readonly change: Change | undefined;
}

export interface Admitted {
  /** The cluster, without the Jobs and pods that the release makes anew. */
  readonly before: ClusterView;
  /** That with the objects stored. No pod has been made or moved. */
  readonly stored: ClusterView;
  /** In an order of their own, so that the order of the documents does not matter. */
  readonly entries: readonly Entry[];
  readonly refusals: readonly LintFinding[];
  /** The namespaces that findings and notes may be about. */
  readonly visible: NamespaceSet;
}

type Read = Candidate & { readonly given: Given };

/** Its pods end by themselves, so they take no room for long. */
export const isTransient = (record: ClusterRecord): record is ControllerRecord | PodRecord =>
  record.kind === 'Job' ||
  record.kind === 'CronJob' ||
  (record.kind === 'Pod' && record.spec.runsToCompletion === true);

const inOrder = ({ given: a }: Read, { given: b }: Read) =>
  turnOf(a) - turnOf(b) || byName(a.record, b.record) || compareText(a.record.kind, b.record.kind);

/** A manifest does not give these, or gives them without bearing on placement. */
const NOT_COMPARED = Object.fromEntries(
  ['uid', 'createdAt', 'owner', 'annotations', 'disruptionsAllowed', 'disruptedPods', 'resources'].map((field) => [
    field,
    undefined,
  ]),
);

function isUnchanged(old: ClusterRecord | undefined, record: ClusterRecord): boolean {
  if (!old) return false;
  // All that an update can change of a pod leaves it where it is.
  return old.kind === 'Pod' || sameContent({ ...old, ...NOT_COMPARED }, { ...record, ...NOT_COMPARED });
}

/** Labels and annotations are merged, as they are by kubectl and Helm. Objectives and opt-outs go by them. */
function withMetadata<R extends ClusterRecord>(record: R, old: Metadata | undefined, { metadata }: Fields): R {
  const given = normalise('Namespace', { metadata: { ...(metadata as Fields), name: 'any' } });
  if (given.outcome !== 'record') return record;
  const annotations = { ...old?.annotations, ...record.annotations, ...given.record.annotations };
  return { ...record, labels: { ...old?.labels, ...record.labels, ...given.record.labels }, annotations };
}

function removeRecreated(state: ClusterState, { given: { record }, fields }: Read): void {
  const old = state.get(record.kind, record.namespace, record.name);
  if (!old || !isTransient(record) || record.kind === 'CronJob' || lifecycleOf(fields) !== 'recreated') return;
  for (const each of [...(old.kind === 'Job' ? state.podsOf(old) : []), old]) state.remove(each);
}

/** An Argo Rollout that takes its template from it keeps it at no replicas. */
export const isTakenOver = (view: ClusterView, controller: ControllerRecord): boolean =>
  referrersOf(view, controller).some(({ workloadRef }) => (workloadRef?.scaleDown ?? 'never') !== 'never');

/** An autoscaler or an Argo Rollout puts back whatever count is applied, unless that is none. */
function leftToAutoscaler(view: ClusterView, given: Given): Given {
  const { record, spec } = given;
  const isScaled =
    isController(record) && record.replicas !== 0 && (hpasOf(view, record).length > 0 || isTakenOver(view, record));
  return isScaled ? { ...given, spec: { ...spec, replicas: undefined } } : given;
}

function entryOf(admission: Admission, { index, fields, given }: Read): Entry {
  const { kind, namespace, name } = given.record;
  const old = controllerOf(admission.original, given.record) ?? admission.original.get(kind, namespace, name);
  const change = admitGiven(admission, leftToAutoscaler(admission.state, given));
  const record = withMetadata(change?.record ?? old ?? given.record, old, fields);
  admission.state.put(record);
  const differs = change && !isUnchanged(old, record);
  return { index, fields, record, old, change: differs ? ({ ...change, record } as Change) : undefined };
}

function changesNothing({ state, target }: Admission, read: Read): boolean {
  const { record } = read.given;
  const isWhole = !isController(record) || Boolean(record.template?.spec.containers.length);
  const exists = state.get(record.kind, record.namespace, record.name) !== undefined;
  return exists && isWhole && !entryOf(new Admission(state, new Set(), target.schemas), read).change;
}

function dependentsOf(view: ClusterView, record: ClusterRecord): WorkloadRef[] {
  return record.kind === 'HorizontalPodAutoscaler'
    ? [{ ...record.target, namespace: record.namespace }]
    : referrersOf(view, record);
}

/** The workloads that are not in the manifests, and whose count or template a changed object gives. */
function changedAlong(admission: Admission, entries: readonly Entry[]): Entry[] {
  const given = new Set(entries.map(({ record }) => `${record.kind} ${objectKey(record)}`));
  return entries.flatMap(({ index, fields, record, change }) => {
    return (change ? dependentsOf(admission.state, record) : []).flatMap((workload) => {
      const [old, now] = [controllerOf(admission.original, workload), controllerOf(admission.state, workload)];
      if (!now?.template || given.has(`${now.kind} ${objectKey(now)}`)) return [];
      given.add(`${now.kind} ${objectKey(now)}`);
      const along = admitGiven(admission, { record: now, spec: {}, namesNamespace: true });
      return along && !isUnchanged(old, along.record)
        ? { index, fields, record: along.record, old, change: along }
        : [];
    });
  });
}

/** A PodTemplate is not read, and without a cluster the object may be anywhere. */
function problemsOfReferent({ original, notes }: Admission, record: ControllerRecord): Problem[] {
  const { kind, name } = record.workloadRef ?? {};
  if (kind === 'Deployment' && original.count('Deployment') > 0) {
    const message = `neither the manifests nor the cluster has the Deployment ${name} in ${record.namespace}`;
    return [{ path: 'spec.workloadRef.name', message }];
  }
  notes.add(
    `The Rollout ${objectKey(record)} is not judged: its pod template is in the ${kind} ${name}, which is not known.`,
  );
  return [];
}

/** Helm and Argo CD can make a namespace themselves, so one that is lacking is no fault of the manifests. */
function addNamespaces({ state, notes }: Admission, before: ClusterState, all: readonly Read[]): void {
  const records = all.map(({ given }) => given.record);
  const namespaces = new Namespaces(state, records, before);
  const lacking = [...new Set(records.map(({ namespace }) => namespace))].filter(
    (name) => namespaces.problemsWith(name).length > 0,
  );
  for (const name of lacking) {
    const made = readGiven({ apiVersion: 'v1', kind: 'Namespace', metadata: { name } }, undefined);
    if (made) for (const each of [state, before]) each.put(made.record);
  }
  if (lacking.length === 0) return;
  notes.add(
    `The cluster has no namespace ${listed(lacking)}. ${agree(lacking.length, 'It is', 'They are')} taken to be created first.`,
  );
}

export function* admit(
  view: ClusterView,
  candidates: readonly Candidate[],
  {
    namespace,
    schemas,
    notes,
    visible,
  }: { namespace: string | undefined; schemas: Schemas; notes: Set<string>; visible: NamespaceSet },
): Work<Admitted> {
  const all = candidates.flatMap((candidate): Read[] => {
    const given = readGiven(candidate.fields, namespace);
    return given ? [{ ...candidate, given }] : [];
  });
  const before = view.fork();
  for (const read of all) removeRecreated(before, read);
  const admission = new Admission(before, notes, schemas, visible);
  admission.totals.add('objects', all.length);
  addNamespaces(admission, before, all);
  const [entries, refusals]: [Entry[], LintFinding[]] = [[], []];
  for (const read of all.sort(inOrder)) {
    const { record, namesNamespace } = read.given;
    const isNew = !before.get(record.kind, record.namespace, record.name);
    if (isNew && !namesNamespace && isController(record)) noteNamesakes(admission, record);
    const isReplaced = lifecycleOf(read.fields) === 'recreated';
    const omissions = read.omissions?.length && !changesNothing(admission, read) ? read.omissions : undefined;
    const problems = omissions ?? (isReplaced ? [] : problemsOfStoring(admission.state, record));
    if (record.kind === 'Pod' && record.node !== undefined && isNew && !before.node(record.node))
      notes.add(`The pod ${objectKey(record)} names a node that is not known, and is left out.`);
    else if (!omissions && isController(record) && lacksReferent(admission.state, record))
      refusals.push(...refusalOf(read.fields, read.index, record, problemsOfReferent(admission, record)));
    else if (problems.length > 0) refusals.push(...refusalOf(read.fields, read.index, record, problems));
    else entries.push(entryOf(admission, read));
    yield;
  }
  return {
    before,
    stored: admission.state,
    entries: [...entries, ...changedAlong(admission, entries)],
    refusals,
    visible,
  };
}
