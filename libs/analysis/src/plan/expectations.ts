// What the cluster must look like before and after each step, for the plan to go on.
import {
  ANNOTATIONS,
  controllerOf,
  formatSelector,
  isFinished,
  labelOf,
  ZONE_LABELS,
  type ClusterView,
  type ControllerRecord,
  type LabelSelector,
  type PodRecord,
  type WorkloadRef,
} from '@bayplan/cluster';
import { groupBy, sumOf } from '@bayplan/common';
import { budgetsOf, isHealthy } from '@bayplan/simulator';
import { EditTarget, editOfType, ownSelector, patchesWorkload, replacesPods } from '../edits';
import type { Crowding } from '../findings';
import { BY_NODE, BY_ZONE, byLabel } from '../spread';
import { distinct, type Futures } from './futures';
import { podsDeletedBy } from './objections';
import type { Step } from './progress';
import type { Setting } from './setting';

export interface ObjectName {
  readonly namespace: string;
  readonly kind: string;
  readonly name: string;
}

/** The pods that a workload's selector finds. */
interface Pods {
  readonly workload: WorkloadRef;
  readonly selector: string;
}

export type Expectation =
  /** `what` names the field for a person. */
  | {
      readonly type: 'field';
      readonly object: ObjectName;
      readonly what: string;
      readonly path: string;
      readonly value: string;
    }
  | { readonly type: 'node-open'; readonly node: string }
  | { readonly type: 'budget-allows'; readonly budget: ObjectName; readonly disruptions: number }
  /** At least `ready` are Ready, and with those that are terminating there are at most `most`. */
  | ({ readonly type: 'settled'; readonly ready: number; readonly most: number } & Pods)
  /** Without a label, the domains are nodes. */
  | ({ readonly type: 'spread'; readonly label: string | undefined; readonly most: number } & Pods)
  /** Every pod that the workload had before the step has been replaced. */
  | ({ readonly type: 'rolled-out' } & Pods);

export interface Expectations {
  readonly before: readonly Expectation[];
  readonly after: readonly Expectation[];
}

/** Among more nodes than this, the step does not rest on any one. */
const MAX_NODES_CHECKED = 10;

const REVISION_PATH = `.metadata.annotations.${ANNOTATIONS.revision.replaceAll('.', '\\.')}`;

const field = (object: ObjectName, what: string, path: string, value: string | number | undefined): Expectation[] =>
  value === undefined || value === '' ? [] : [{ type: 'field', object, what, path, value: String(value) }];

/** A file of manifests has no UIDs, and Bayplan then makes them up. */
const identity = (object: ObjectName & { readonly uid: string }) =>
  field(object, 'UID', '.metadata.uid', object.uid.includes('/') ? undefined : object.uid);

/** A patch writes whole lists, so on a template that has changed it would drop somebody's edit. */
const revision = (controller: ControllerRecord): Expectation[] => [
  ...(controller.kind === 'Deployment'
    ? field(controller, 'revision', REVISION_PATH, labelOf(controller.annotations, ANNOTATIONS.revision))
    : []),
  ...field(controller, 'revision', '.status.updateRevision', controller.updateRevision),
  ...field(controller, 'revision', '.status.currentPodHash', controller.progress?.currentHash),
];

/** Undefined where no label singles out its pods. */
function selectorOf({ start }: Setting, workload: WorkloadRef): LabelSelector | undefined {
  const target = new EditTarget(start, workload);
  const selector = ownSelector(target);
  return target.facts.placement.hasSpread && formatSelector(selector) ? selector : undefined;
}

const podsIn = (view: ClusterView, { namespace }: WorkloadRef, selector: LabelSelector): PodRecord[] =>
  view.podsMatching(namespace, selector).filter((pod) => !isFinished(pod));

function settled(setting: Setting, futures: Futures, workload: WorkloadRef): Expectation[] {
  const selector = selectorOf(setting, workload);
  if (!selector) return [];
  const counts = distinct(futures).map((view) => {
    const pods = podsIn(view, workload, selector);
    return { ready: sumOf(pods, (pod) => Number(isHealthy(view, pod))), all: pods.length };
  });
  const [ready, most] = [Math.min(...counts.map((each) => each.ready)), Math.max(...counts.map(({ all }) => all))];
  return [{ type: 'settled', workload, selector: formatSelector(selector), ready, most }];
}

function spread(setting: Setting, { after, subject: { workload } }: Step, crowding: Crowding): Expectation[] {
  const selector = selectorOf(setting, workload);
  if (!selector) return [];
  const topology = byLabel(crowding.topologyKey);
  const holders = distinct(after).map((view) =>
    podsIn(view, workload, selector).flatMap((pod) => (isHealthy(view, pod) && view.node(pod.node ?? '')) || []),
  );
  const fullest = holders.flatMap((nodes) =>
    [...groupBy(nodes, topology.domainOf).values()].map(({ length }) => length),
  );
  const isOnAll = (key: string) => holders.flat().every(({ labels }) => labelOf(labels, key) !== undefined);
  const label = (topology === BY_ZONE ? ZONE_LABELS : [topology.key]).find(isOnAll);
  if (topology !== BY_NODE && !label) return [];
  const most = Math.max(crowding.mostPerDomain, ...fullest);
  return [
    {
      type: 'spread',
      workload,
      selector: formatSelector(selector),
      label: topology === BY_NODE ? undefined : label,
      most,
    },
  ];
}

function objectsAsRead({ context: { view } }: Setting, step: Step, earlier: readonly Step[]): Expectation[] {
  const { subject, success } = step;
  const { change } = success;
  const real = controllerOf(view, subject.workload);
  const isUntouched = !earlier.some(
    (other) => replacesPods(other.success.change) && other.subject.facts.controller?.uid === real?.uid,
  );
  const budget = editOfType(change, 'loosen-budget')?.budget;
  // An Argo Rollout of one replica may leave the field out.
  const hasCount = real?.kind !== 'Job' && !(real?.kind === 'Rollout' && change.before.replicas === 1);
  const pods = podsDeletedBy(change);
  const budgets = groupBy(
    pods.filter(({ ready }) => ready).flatMap((pod) => budgetsOf(view, pod)),
    (each) => each,
  );
  return [
    ...(real ? identity(real) : []),
    ...(real && isUntouched && (patchesWorkload(change) || replacesPods(change)) ? revision(real) : []),
    ...(real && hasCount ? field(real, 'number of replicas', '.spec.replicas', change.before.replicas) : []),
    ...(budget ? identity(budget) : []),
    ...pods.flatMap(identity),
    ...[...budgets].map(([each, { length }]) => ({
      type: 'budget-allows' as const,
      budget: each,
      disruptions: length,
    })),
  ];
}

export function expectationsOf(setting: Setting, step: Step, earlier: readonly Step[]): Expectations {
  const { subject, success, touched, mends } = step;
  const { workload } = subject;
  const landings = success.nodes.filter(
    (name) => setting.context.view.node(name)?.ready && !setting.context.view.node(name)?.cordoned,
  );
  const selector = formatSelector(ownSelector(subject));
  const crowdings = mends.flatMap(({ traits, evidence: { crowding }, workload: own }) =>
    crowding && !traits.includes('siblings') && own?.name === workload.name && own.namespace === workload.namespace
      ? crowding
      : [],
  );
  return {
    before: [
      ...objectsAsRead(setting, step, earlier),
      ...(landings.length > MAX_NODES_CHECKED ? [] : landings).map((node) => ({ type: 'node-open' as const, node })),
      ...touched.flatMap((each) => settled(setting, step.before, each)),
    ],
    after: [
      ...(replacesPods(success.change) ? [{ type: 'rolled-out' as const, workload, selector }] : []),
      ...touched.flatMap((each) => settled(setting, step.after, each)),
      ...[...new Map(crowdings.map((each) => [each.topologyKey, each])).values()].flatMap((each) =>
        spread(setting, step, each),
      ),
    ],
  };
}
