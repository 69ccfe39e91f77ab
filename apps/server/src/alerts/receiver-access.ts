import { route } from '@bayplan/alerts';
import { labelsOfSubject } from '@bayplan/analysis/alerting';
import type { ReceiverConfig } from '@bayplan/api/alerts-config';
import type { NamespaceSet } from '@bayplan/common';
import type { Read } from '../clusters/read';

/** Those that can be sent alerts of the caller's. Another team's or cluster's is usually named after it. */
export function receiversOf({ cluster, caller, visible }: Read, all: readonly ReceiverConfig[]): ReceiverConfig[] {
  if (visible.isAll && caller.grants.some(({ clusters }) => clusters.includes('*'))) return [...all];
  const { view, name } = cluster;
  const alerts = view
    .workloads()
    .filter(({ namespace }) => visible.has(namespace))
    .map((workload) => {
      const finding = { rule: '', namespace: workload.namespace, workload, node: null, pod: null };
      return { finding, labels: labelsOfSubject(view, finding) };
    });
  return all.filter((receiver) => {
    const anyRule = { ...receiver, match: { ...receiver.match, rules: undefined } };
    return alerts.some((alert) => route(anyRule, name, alert) === 'routed');
  });
}

/** A receiver may quote the message that it refused, which can be any team's. */
export const errorWithin = (error: string | null, visible: NamespaceSet): string | null =>
  visible.isAll ? error : error && 'The receiver did not take it. Whoever runs Bayplan can see why.';
