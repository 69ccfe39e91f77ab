import { labelsOfSubject } from '@bayplan/analysis/alerting';
import { chooseNamespaces, namespacesIn, type ChosenNamespaces, type Subject } from '@bayplan/analysis/inventory';
import type { Report } from '@bayplan/api/report';
import type { ClusterView, Labels } from '@bayplan/cluster';
import { namespacesMatching } from '@bayplan/common';
import type { AnswerContext } from './context';
import { reportOn } from './risks';

/** What a receiver's routes take. `@bayplan/alerts` works it out. */
interface Reach {
  readonly namespaces: readonly string[];
  readonly part?: { readonly description: string; readonly takes: (subject: Subject, labels: Labels) => boolean };
}

function partOf(view: ClusterView, whole: ChosenNamespaces, part: NonNullable<Reach['part']>): ChosenNamespaces {
  const takes = (subject: Subject) => part.takes(subject, labelsOfSubject(view, subject));
  const none = { workload: null, node: null, pod: null };
  const workloads = view.workloads().filter((workload) => takes({ ...none, namespace: workload.namespace, workload }));
  const labelled = namespacesIn(view, whole).filter((namespace) =>
    part.takes({ ...none, namespace }, view.get('Namespace', '', namespace)?.labels ?? {}),
  );
  const names = [...workloads.map(({ namespace }) => namespace), ...labelled];
  return { ...namespacesMatching(names), description: part.description, takes };
}

/** The report on what is routed to a receiver. */
export function routedReport(context: AnswerContext, { namespaces, part }: Reach): Promise<Report> {
  const whole = chooseNamespaces(context, { namespace: namespaces.join(',') || undefined });
  return reportOn(context, part ? partOf(context.view.fork(), whole, part) : whole);
}
