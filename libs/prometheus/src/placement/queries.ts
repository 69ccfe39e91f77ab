// Every selector has a range of its own. An instant one would look back five minutes, and bring up what had gone.
import type { PastBinding } from '@bayplan/analysis/reconstruction';
import { SECOND_MS } from '@bayplan/common';
import type { Prometheus } from '../client/prometheus';
import { duration, type Matchers } from '../client/promql';
import type { Period } from './period';

export const SERIES = {
  created: 'kube_node_created',
  cordon: 'kube_node_spec_unschedulable',
  taint: 'kube_node_spec_taint',
  condition: 'kube_node_status_condition',
  allocatable: 'kube_node_status_allocatable',
  pod: 'kube_pod_info',
  phase: 'kube_pod_status_phase',
  requests: 'kube_pod_container_resource_requests',
  scheduled: 'kube_pod_status_scheduled_time',
  deletion: 'kube_pod_deletion_timestamp',
  replicas: 'kube_replicaset_spec_replicas',
} as const;

/** The label that tells the parts of one answer apart. */
export const FACT = 'bayplan_fact';

/** As kube-state-metrics writes it: `nvidia_com_gpu`. */
export const resourceLabel = (resource: string): string => resource.replaceAll(/\W/g, '_');

/** The instant at which the queries are evaluated. */
export const endOf = ({ to, reachMs }: Period): number => to + reachMs;

const labelled = (expression: string, label: string, value: string) =>
  `label_replace(${expression}, "${label}", "${value}", "", "")`;

const together = (facts: Record<string, string>) =>
  Object.entries(facts)
    .map(([fact, expression]) => labelled(expression, FACT, fact))
    .join(' or ');

/** `before` has the last scrape before the decision, `after` the first after the binding, and `whole` both and all between. */
function stretchesOf(prometheus: Prometheus, period: Period, ...common: Matchers[]) {
  const { from, to, reachMs, exporter } = period;
  const end = endOf(period);
  const stretch =
    (start: number, stop: number) =>
    (take: 'min' | 'max' | 'count', series: keyof typeof SERIES, matchers: Matchers = {}) => {
      const selector = prometheus.selector(SERIES[series], exporter, ...common, matchers);
      return `${take}_over_time(${selector}[${duration(stop - start)}]${stop < end ? ` offset ${duration(end - stop)}` : ''})`;
    };
  const start = from - reachMs;
  return {
    before: stretch(start, from),
    upTo: stretch(start, to),
    after: stretch(to, end),
    whole: stretch(start, end),
  };
}

/** Of each node. A state has a row only where it held, so a healthy node costs few. */
export function nodesQuery(prometheus: Prometheus, period: Period): string {
  const { before, upTo, after, whole } = stretchesOf(prometheus, period);
  const { node } = period.names;
  const fewest = Math.floor((endOf(period) - period.from) / period.reachMs) + 1;
  const covered = (series: keyof typeof SERIES, matchers?: Matchers) =>
    `(${whole('count', series, matchers)} >= ${fewest} and ${before('count', series, matchers)} and ${after('count', series, matchers)})`;
  const byNode = (take: string, expression: string) => `${take} by (${node}) (${expression})`;
  const byTaint = (expression: string) => `sum by (${node}, key, value, effect) (${expression})`;
  const ready = { condition: 'Ready', status: 'true' };
  const [newest, oldest] = [byNode('max', whole('max', 'created')), byNode('min', whole('min', 'created'))];
  return together({
    // A store may move the time of a query about the last few seconds.
    time: 'vector(time())',
    created: newest,
    replaced: `${newest} != ${oldest}`,
    uncovered: `${newest} unless on (${node}) ${covered('created')}`,
    'has-cordon': `count(${whole('count', 'cordon')})`,
    'has-condition': `count(${whole('count', 'condition', ready)})`,
    cordoned: `${byNode('max', whole('max', 'cordon'))} == 1`,
    'cordoned-throughout': `${byNode('min', whole('min', 'cordon'))} == 1 and on (${node}) ${covered('cordon')}`,
    'not-ready': `${byNode('min', whole('min', 'condition', ready))} == 0`,
    'not-ready-before': `${byNode('max', upTo('max', 'condition', ready))} == 0 and on (${node}) ${covered('condition', ready)}`,
    'not-ready-throughout': `${byNode('max', whole('max', 'condition', ready))} == 0 and on (${node}) ${covered('condition', ready)}`,
    tainted: byTaint(whole('count', 'taint')),
    // A taint has no sample while it is absent, so it held throughout if it has as many as its node.
    'tainted-throughout': `${byTaint(whole('count', 'taint'))} >= on (${node}) group_left () ${byNode('sum', whole('count', 'created'))} and on (${node}) ${covered('created')}`,
  });
}

const RUNS = { phase: ['Pending', 'Running'] };

/** The label that says how sure it is that some pods were on their node, and its highest value. */
export const [GRADE, SURE] = ['bayplan_grade', '4'];

/**
 * Of each node and resource. It reads every pod's series, so each selector is in it once. Pods are joined by UID, since
 * a StatefulSet's pods use their names again.
 */
export function roomQuery(prometheus: Prometheus, period: Period, resources: readonly string[]): string {
  const { before, after, whole } = stretchesOf(prometheus, period);
  const { node } = period.names;
  const [from, to] = [period.from / SECOND_MS, period.to / SECOND_MS];
  const [bound, resource] = [{ [node]: { not: '' } }, resources.map(resourceLabel)];
  const byUid = (expression: string) => `max by (uid) (${expression})`;
  // 2 for a pod that was bound before the decision, 1 for one that was bound meanwhile, and less for a later one.
  const hadCome = `clamp_max(ceil((${to} - ${byUid(whole('max', 'scheduled'))}) / ${to - from}), 2) or 2 * ${byUid(before('max', 'pod', bound))}`;
  // 2 for a pod that had not ended after the binding, and 1 for one that ended between the scrapes.
  const hadStayed = `2 * (${byUid(after('max', 'phase', RUNS))} == 1) or (${byUid(before('max', 'phase', { phase: 'Running' }))} == 1)`;
  const grades = `count_values by (uid) ("${GRADE}", (${hadCome}) * (${hadStayed}) > 0)`;
  // Each exporter's containers are added up first. The largest sum then stands for all exporters of the pod.
  const requests = `max by (${node}, uid, resource) (sum without (container, exported_container) (${whole('min', 'requests', { ...bound, resource })}))`;
  const slots = labelled(`max by (${node}, uid) (${whole('max', 'pod', bound)})`, 'resource', 'pods');
  return together({
    allocatable: `max by (${node}, resource) (${whole('max', 'allocatable', { resource })})`,
    requested: `sum by (${node}, resource, ${GRADE}) ((${requests} or ${slots}) * on (uid) group_left (${GRADE}) ${grades})`,
  });
}

/** Of the pod itself, and of the other pods of its workload. */
export function peersQuery(prometheus: Prometheus, period: Period, { pod, owners }: PastBinding): string {
  const { names } = period;
  const { before, after, whole } = stretchesOf(prometheus, period, { [names.namespace]: pod.namespace });
  const info = whole('max', 'pod', { [names.node]: { not: '' }, created_by_name: owners.length > 0 ? owners : '/' });
  const peers = `max by (uid, ${names.pod}, ${names.node}, created_by_name) (${info})`;
  const byUid = (expression: string) => `max by (uid) (${expression}) and on (uid) ${info}`;
  return together({
    peer: `${peers} and on (uid) (${whole('max', 'phase', RUNS)} == 1) unless on (uid) (${whole('max', 'scheduled')} >= ${period.to / SECOND_MS})`,
    'left-before': byUid(before('max', 'deletion')),
    stayed: byUid(`${after('max', 'phase', RUNS)} == 1 unless on (uid) ${after('max', 'deletion')}`),
    wanted: `max(${whole('max', 'replicas', { replicaset: pod.owner?.kind === 'ReplicaSet' ? pod.owner.name : '/' })})`,
    asked: `min by (resource) (sum without (container, exported_container) (${whole('min', 'requests', { uid: pod.uid })}))`,
    'has-phase': `count(${whole('count', 'phase', { uid: pod.uid })})`,
  });
}
