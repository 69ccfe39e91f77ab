import {
  hasLabels,
  HOSTNAME_LABEL,
  isEmptySelector,
  labelOf,
  REGION_LABEL,
  ROLLOUTS_HASH,
  withLabelKeys,
  ZONE_LABEL,
  type Labels,
  type LabelSelector,
  type SpreadConstraint,
} from '@bayplan/cluster';
import { memoise } from '@bayplan/common';
import type { Cycle } from './cycle';

const SYSTEM_CONSTRAINTS: readonly SpreadConstraint[] = [
  { topologyKey: HOSTNAME_LABEL, maxSkew: 3, whenUnsatisfiable: 'ScheduleAnyway' },
  { topologyKey: ZONE_LABEL, maxSkew: 5, whenUnsatisfiable: 'ScheduleAnyway' },
];

const SPREADING_OWNERS = [
  { kind: 'ReplicaSet', apiVersion: 'apps/v1' },
  { kind: 'StatefulSet', apiVersion: 'apps/v1' },
  { kind: 'ReplicationController', apiVersion: 'v1' },
] as const;

const PER_POD_LABELS = [
  'statefulset.kubernetes.io/pod-name',
  'apps.kubernetes.io/pod-index',
  'controller-revision-hash',
  ZONE_LABEL,
  REGION_LABEL,
];

function ownerSelector(cycle: Cycle): LabelSelector | undefined {
  const { owner, namespace, labels } = cycle.pod;
  const kind = SPREADING_OWNERS.find(
    (known) => known.kind === owner?.kind && known.apiVersion === (owner.apiVersion ?? known.apiVersion),
  )?.kind;
  if (!owner || !kind) return undefined;
  const record = cycle.view.get(kind, namespace, owner.name);
  if (record) return record.selector;
  // A file may lack the owner, and a simulated rollout has none yet. The labels that siblings share select the same pods.
  if (!cycle.isUnread(kind) && (labelOf(labels, 'pod-template-hash') ?? labelOf(labels, ROLLOUTS_HASH)) === undefined)
    return undefined;
  return { matchLabels: Object.fromEntries(Object.entries(labels).filter(([key]) => !PER_POD_LABELS.includes(key))) };
}

/** The pods that belong with this one: those of its controller that are also behind all of its Services. */
function defaultSelector(cycle: Cycle): LabelSelector {
  const { namespace, labels } = cycle.pod;
  const own = ownerSelector(cycle);
  const ofServices = cycle.view
    .list('Service', namespace)
    .flatMap(({ selector }) => (selector && hasLabels(labels, selector) ? Object.entries(selector) : []))
    .map(([key, value]) => ({ key, operator: 'In', values: [value] }));
  return { matchLabels: own?.matchLabels, matchExpressions: [...(own?.matchExpressions ?? []), ...ofServices] };
}

/** Several times quicker than a spread that gains a field. */
const withSelector = (constraint: SpreadConstraint, labelSelector: LabelSelector | undefined): SpreadConstraint =>
  Object.assign({}, constraint, { labelSelector });

const asAdmitted = memoise((own: readonly SpreadConstraint[]) =>
  memoise((labels: Labels) =>
    own.map((each) => withSelector(each, withLabelKeys(each.labelSelector, each.matchLabelKeys, labels))),
  ),
);

/** The pod's own constraints of one kind, or the defaults where it has none of either kind. Their selectors are final. */
export function spreadConstraintsOf(cycle: Cycle, kind: SpreadConstraint['whenUnsatisfiable']): SpreadConstraint[] {
  const own = cycle.spec.topologySpreadConstraints;
  const constraints = (
    own ? asAdmitted(own)(cycle.pod.labels) : (cycle.profile.defaultConstraints ?? SYSTEM_CONSTRAINTS)
  ).filter(({ whenUnsatisfiable }) => whenUnsatisfiable === kind);
  if (own) return constraints;
  if (constraints.length === 0) return [];
  const labelSelector = defaultSelector(cycle);
  return isEmptySelector(labelSelector) ? [] : constraints.map((constraint) => withSelector(constraint, labelSelector));
}
