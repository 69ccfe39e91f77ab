// What the cluster must look like before and after each step, for the plan to go on.
import {
  formatSelector,
  isFinished,
  labelOf,
  ZONE_LABELS,
  type ClusterView,
  type LabelSelector,
  type PodRecord,
  type WorkloadRef,
} from '@bayplan/cluster';
import { groupBy, sumOf } from '@bayplan/common';
import { isHealthy } from '@bayplan/simulator';
import { canRestart, EditTarget, ownSelector, podsDeletedBy, replacesPods } from '../edits';
import type { Crowding } from '../findings';
import { BY_NODE, BY_ZONE, byLabel, WorkloadFacts } from '../spread';
import { fieldsAsRead, type FieldAsRead } from './as-read';
import { distinct, type Futures } from './futures';
import type { Step } from './progress';
import type { Setting } from './setting';

/** The pods that a workload's selector finds. */
interface Pods {
  readonly workload: WorkloadRef;
  readonly selector: string;
}

export type Expectation =
  | FieldAsRead
  /** The API server would let it be evicted, whatever budgets there are by then. */
  | { readonly type: 'evictable'; readonly pod: PodRecord }
  /** At least `ready` are Ready, and with those that are terminating there are at most `most`. */
  | ({ readonly type: 'settled'; readonly ready: number; readonly most: number } & Pods)
  /** Without a label, the domains are nodes. */
  | ({ readonly type: 'spread'; readonly label: string | undefined; readonly most: number } & Pods)
  | { readonly type: 'rolled-out'; readonly workload: WorkloadRef }
  /** Every pod that it had before the step has gone. */
  | ({ readonly type: 'replaced' } & Pods);

export interface Expectations {
  readonly before: readonly Expectation[];
  readonly after: readonly Expectation[];
}

/** The kinds that `kubectl rollout status` knows. */
const WATCHABLE = ['Deployment', 'StatefulSet', 'DaemonSet'];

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
    [...groupBy(nodes, (node) => topology.domainOf(node)).values()].map(({ length }) => length),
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

/** A step may also let a rollout go on that was stuck. */
function rollout({ subject, success, after }: Step): Expectation[] {
  const { workload, facts } = subject;
  const startsOne = replacesPods(success.change);
  if (!WATCHABLE.includes(workload.kind))
    return startsOne ? [{ type: 'replaced', workload, selector: formatSelector(ownSelector(subject)) }] : [];
  const endsOne =
    facts.hasOldPods &&
    canRestart(subject) &&
    distinct(after).every((view) => !new WorkloadFacts(view, workload).hasOldPods);
  return startsOne || endsOne ? [{ type: 'rolled-out', workload }] : [];
}

export function expectationsOf(setting: Setting, step: Step, earlier: readonly Step[]): Expectations {
  const { subject, success, mends } = step;
  // A team's credentials cannot read other teams' pods either.
  const touched = step.touched.filter(({ namespace }) => setting.aim.request.visible?.has(namespace) !== false);
  const { workload } = subject;
  const crowdings = mends.flatMap(({ traits, evidence: { crowding }, workload: own }) =>
    crowding && !traits.includes('siblings') && own?.name === workload.name && own.namespace === workload.namespace
      ? crowding
      : [],
  );
  return {
    before: [
      ...fieldsAsRead(setting, step, earlier),
      ...touched.flatMap((each) => settled(setting, step.before, each)),
      ...podsDeletedBy(success.change).flatMap((pod) => (pod.ready ? { type: 'evictable' as const, pod } : [])),
    ],
    after: [
      ...rollout(step),
      ...touched.flatMap((each) => settled(setting, step.after, each)),
      ...[...new Map(crowdings.map((each) => [each.topologyKey, each])).values()].flatMap((each) =>
        spread(setting, step, each),
      ),
    ],
  };
}
