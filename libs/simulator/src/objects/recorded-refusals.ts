import { isImagined, templateHashOf, type ClusterView, type ListedKind, type PodRecord } from '@bayplan/cluster';
import type { Unchecked } from './unchecked';

/** A refusal that a ReplicaSet's ReplicaFailure condition quotes, such as a webhook's or a missing ServiceAccount's. */
export interface RecordedRefusal {
  readonly why: 'refused-before';
  readonly failure: string;
}

/** The refusals that the simulator works out by itself where it has read the kind, since they come and go. */
const MODELLED: readonly (readonly [RegExp, ListedKind])[] = [
  [/(exceeded|failed) quota/, 'ResourceQuota'],
  [/(usage|request ratio) per (Container|Pod)/, 'LimitRange'],
  [/no PriorityClass/, 'PriorityClass'],
];

/** What it means for this pod that the API server refuses its workload's pods now. */
export function recordedRefusalOf(
  view: ClusterView,
  pod: PodRecord,
): { readonly refusal?: RecordedRefusal; readonly doubt?: Unchecked } {
  const workload = view.workloadOf(pod);
  const controllers = workload ? [...view.controllersOf(workload)] : [];
  const own = controllers.find(({ kind, name }) => kind === pod.owner?.kind && name === pod.owner.name);
  const isNewRevision = own !== undefined && isImagined(own);
  // A Deployment repeats the condition of one of its ReplicaSets, and does not say which.
  const isOnlyRevision = controllers.every(
    (each) => each === own || templateHashOf(each.kind) !== undefined || each.replicas === 0,
  );
  const failure =
    own?.failure ??
    (isNewRevision || isOnlyRevision
      ? controllers.find((each) => each.failure && each.replicas !== 0)?.failure
      : undefined);
  if (failure === undefined) return {};
  const kind = MODELLED.find(([pattern]) => pattern.test(failure))?.[1];
  if (kind && view.wasRead(kind)) return {};
  // A pod that ends gives its quota back, and a new template may be the cure.
  if (kind !== 'ResourceQuota' && !isNewRevision) return { refusal: { why: 'refused-before', failure } };
  const message = `The API server refuses its controller's pods now, and may refuse this one: ${failure.replace(/\.$/, '')}.`;
  return { doubt: { code: 'refused-before', message } };
}
