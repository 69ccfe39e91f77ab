// The sentences about what a what-if could not check.
import { objectKey, workloadKey } from '@bayplan/cluster';
import type { NamespaceSet } from '@bayplan/common';
import { counted, listed } from '@bayplan/format';
import { describeUnknown } from '../wording';
import { verdictOn, type WorkloadHarm } from './harm';
import { describeOpenOutlooks } from './new-nodes';
import type { PodOutcome } from './pod-outcomes';

export const whyUnknown = ({ event, doubts }: PodOutcome): string =>
  event.type === 'unknown' ? describeUnknown(event) : doubts.map(({ message }) => message).join(' ');

/** A pod that the steps create has an invented name. */
const nameOf = ({ pod, workload }: PodOutcome) =>
  workload && pod.name.includes('~') ? `a new pod of ${objectKey(workload)}` : objectKey(pod);

const asClause = (sentence: string) => sentence.replace(/^(?!Fargate)[A-Z](?![A-Z])/, (first) => first.toLowerCase());

const andOthers = (count: number) => (count > 0 ? ` and ${counted(count, 'other pod')}` : '');

function aboutPods(pods: readonly PodOutcome[], workloads: readonly WorkloadHarm[], visible: NamespaceSet): string[] {
  const unknown = pods.filter(({ outcome }) => outcome === 'unknown');
  const atRisk = workloads.filter(
    (row) => row.unknown > 0 && row.worstCase === 'outage' && verdictOn(row) === 'unknown',
  );
  const keys = new Set(atRisk.map(workloadKey));
  const first = unknown.find(({ workload }) => workload && keys.has(workloadKey(workload))) ?? unknown[0];
  if (!first) return [];
  const why = whyUnknown(first);
  const alike = unknown.filter((pod) => whyUnknown(pod) === why).length;
  return [
    `Could not check ${nameOf(first)}${andOthers(alike - 1)}${visible.has(first.pod.namespace) ? `: ${asClause(why)}` : '.'}`,
    ...(unknown.length > alike ? [`${counted(unknown.length - alike, 'more pod')} could not be checked either.`] : []),
    ...(atRisk.length > 0 ? [`${listed(atRisk.map(objectKey))} may go down and stay down.`] : []),
  ];
}

export function describeDoubts(
  pods: readonly PodOutcome[],
  workloads: readonly WorkloadHarm[],
  visible: NamespaceSet,
): string[] {
  const [evicted, ...others] = pods.filter(({ mayBeRefused }) => mayBeRefused);
  const aboutBudgets =
    evicted &&
    `Could not check whether ${nameOf(evicted)}${andOthers(others.length)} may be evicted: disruption budgets were not read, and one may block the drain.`;
  return [
    ...describeOpenOutlooks(pods, workloads),
    ...aboutPods(pods, workloads, visible),
    ...(aboutBudgets ? [aboutBudgets] : []),
  ];
}
