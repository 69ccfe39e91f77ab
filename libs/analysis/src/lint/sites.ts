// Which object, and which field of it, a finding is to be mended in.
import {
  isController,
  isFields,
  podRequests,
  sameWorkload,
  type ClusterRecord,
  type Fields,
  type WorkloadRef,
} from '@bayplan/cluster';
import { sameContent } from '@bayplan/common';
import { workloadOrPodOf, type CauseCode, type Finding } from '../findings';
import type { RuleFault } from '../spread';
import type { Entry } from './admit';
import { PREEMPTS_PODS, type Site } from './finding';

const RESOURCES = ['resources', 'containers[0].resources'];
const RULES = ['affinity.podAntiAffinity', 'topologySpreadConstraints', 'affinity.podAffinity'];
const NODES = ['nodeName', 'nodeSelector', 'affinity.nodeAffinity'];

/** Within the pod's spec. */
const FIELDS_OF_CAUSE: Partial<Record<CauseCode, readonly string[]>> = {
  'other-nodes-full': RESOURCES,
  'creation-refused': RESOURCES,
  'nodes-not-selected': NODES,
  'too-few-nodes': [...NODES, ...RULES],
  'excluded-by-rule': RULES,
  'unusable-domain': ['topologySpreadConstraints'],
  'old-revision-counted': RULES,
  'topology-key-missing': RULES,
  'volume-pinned': ['volumes'],
  'volume-unavailable': ['volumes'],
  'host-port-taken': ['containers[0].ports'],
};

const has = (fields: Fields, path: string) =>
  path
    .split(/[.[\]]+/)
    .filter(Boolean)
    .reduce<unknown>(
      (parent, key) => (isFields(parent) || Array.isArray(parent) ? (parent as Fields)[key] : undefined),
      fields,
    ) != null;

function podSpecPath({ kind }: ClusterRecord): string {
  if (kind === 'Pod') return 'spec';
  return kind === 'CronJob' ? 'spec.jobTemplate.spec.template.spec' : 'spec.template.spec';
}

function fieldsOfFault({ type, hard, index, fault }: RuleFault): string[] {
  const list = `affinity.${type === 'affinity' ? 'podAffinity' : 'podAntiAffinity'}.${hard ? 'required' : 'preferred'}DuringSchedulingIgnoredDuringExecution`;
  const rule =
    type === 'spread' ? `topologySpreadConstraints[${index}]` : `${list}[${index}]${hard ? '' : '.podAffinityTerm'}`;
  if (fault.startsWith('selector-')) return [`${rule}.labelSelector`, rule];
  return fault === 'topology-key-missing' || fault === 'one-domain' ? [`${rule}.topologyKey`] : [rule];
}

/** The first that the object has. With none, it is the object as a whole. */
export const siteIn = ({ index, fields }: Entry, wanted: readonly string[]): Site => ({
  index,
  field: wanted.find((field) => has(fields, field)) ?? '',
});

function fieldsInWorkload({ record, old }: Entry, { rule, evidence, causes, traits, message }: Finding): string[] {
  const inPod = (fields: readonly string[]) => fields.map((field) => `${podSpecPath(record)}.${field}`);
  const counts = ['spec.replicas', 'spec.minReplicas'];
  const isOnlyScaled = old && isController(old) && isController(record) && old.template?.spec === record.template?.spec;
  const strategy = traits.includes('rollout') ? ['spec.strategy'] : [];
  const keepsStrategy = old && isController(old) && isController(record) && sameContent(old.strategy, record.strategy);
  const ofCauses = causes.flatMap(({ code }) => FIELDS_OF_CAUSE[code] ?? []);
  return [
    ...inPod((evidence.faults ?? []).flatMap(fieldsOfFault)),
    ...(rule === PREEMPTS_PODS || message.includes('PriorityClass') ? inPod(['priorityClassName']) : []),
    ...(message.includes('host port') ? inPod(['containers[0].ports']) : []),
    ...(keepsStrategy ? [] : strategy),
    ...(isOnlyScaled && old.replicas !== record.replicas ? counts : []),
    ...inPod(ofCauses),
    ...strategy,
    ...(traits.includes('crowding') ? inPod([...RULES, ...NODES]) : []),
    ...(rule === 'missing-requests' ? inPod([...RESOURCES, 'containers']) : counts),
  ];
}

/** An Argo Rollout's pod template may be in another object. */
function siteInWorkload(entry: Entry, finding: Finding, entries: readonly Entry[]): Site {
  const { record } = entry;
  const reference = isController(record) ? record.workloadRef : undefined;
  const referent = reference && entryFor(entries, { ...reference, namespace: record.namespace });
  const homeOf = (field: string) => (referent && field.startsWith('spec.template') ? referent : entry);
  const field = fieldsInWorkload(entry, finding).find((each) => has(homeOf(each).fields, each)) ?? '';
  return { index: homeOf(field).index, field };
}

export const siteInBudget = (entry: Entry): Site => siteIn(entry, ['spec.maxUnavailable', 'spec.minAvailable', 'spec']);

export const entryFor = (entries: readonly Entry[], workload: WorkloadRef): Entry | undefined =>
  entries.find(({ record }) => sameWorkload(record, workload));

const requestedFor = (record: ClusterRecord | undefined) =>
  record && isController(record) && record.template
    ? (record.replicas ?? 1) * sizeOf(podRequests(record.template.spec))
    : 0;

/** In cores, with 4 GiB counted as one. */
const sizeOf = ({ cpu = 0, memory = 0 }: Readonly<Record<string, number>>) => cpu / 1000 + memory / 2 ** 32;

const growthOf = ({ record, old }: Entry) => requestedFor(record) - requestedFor(old);

const LIMITING = new Map([
  ['ResourceQuota', 'spec.hard'],
  ['LimitRange', 'spec.limits'],
]);

export const limitsPods = ({ record }: Entry): boolean => LIMITING.has(record.kind);

/** `entries` has at least one that changes. A workload that does not change itself is told at what most likely harms it. */
export function siteOf(finding: Finding, entries: readonly Entry[]): Site {
  const workload = workloadOrPodOf(finding);
  const changed = entries.filter(({ change }) => change);
  const isBudget = ({ record }: Entry) =>
    record.kind === 'PodDisruptionBudget' &&
    record.namespace === workload.namespace &&
    finding.evidence.budgets?.includes(record.name) === true;
  const budget = changed.find(isBudget) ?? entries.find(isBudget);
  if (budget) return siteInBudget(budget);
  const own = entryFor(changed, workload);
  if (own) return siteInWorkload(own, finding, entries);
  const limit = changed.find((entry) => limitsPods(entry) && entry.record.namespace === workload.namespace);
  if (limit && finding.causes.some(({ code }) => code === 'creation-refused'))
    return siteIn(limit, [...LIMITING.values()]);
  const [largest] = changed.toSorted((a, b) => growthOf(b) - growthOf(a));
  if (!largest) throw new RangeError(`${finding.id} was found although nothing changes`);
  const resources = RESOURCES.map((field) => `${podSpecPath(largest.record)}.${field}`);
  return siteIn(largest, ['spec.replicas', 'spec.minReplicas', ...resources]);
}
