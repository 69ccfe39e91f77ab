import { absentNamespaces, requireTarget } from '@bayplan/analysis/inventory';
import type { EventsPage, EventsQuery } from '@bayplan/api/history';
import { parseWorkloadKey, workloadKey, type ClusterView } from '@bayplan/cluster';
import type { NamespaceSet } from '@bayplan/common';
import type { HistoryReader } from '@bayplan/history';
import { chosenNow } from '../clusters/chosen-namespaces';
import type { Read } from '../clusters/read';
import { isInView, recordedNames } from './names';

type Filter = EventsPage['unmatched'][number];
type Subjects = Parameters<HistoryReader['knows']>[0][number];

/** As the commands take it: the kind may be left out, or be in any case. */
async function fullKeyOf(
  reader: HistoryReader,
  view: ClusterView,
  visible: NamespaceSet,
  text: string,
): Promise<string> {
  const key = parseWorkloadKey(text);
  if (key.name && isInView(view, key)) return text;
  const target = key.name ? key : { namespace: key.namespace, kind: undefined, name: key.kind };
  const gone = (await recordedNames(reader, view, [{ ...target, kind: target.kind ?? 'workload' }])).filter(
    (one) => one.kind !== 'Pod' && !isInView(view, one),
  );
  const all = [...view.workloads(), ...gone].filter(({ namespace }) => visible.has(namespace));
  // A program may ask about one that is yet to be created.
  if (key.name) {
    const found = all.find((one) => workloadKey(one).toLowerCase() === text.toLowerCase());
    return found ? workloadKey(found) : text;
  }
  return workloadKey(requireTarget(all, target));
}

/** The query's subjects as the history files them, and which of them are unknown to it and to the cluster. */
export async function resolveFilters(
  reader: HistoryReader,
  read: Read,
  query: Pick<EventsQuery, Filter | 'namespaceSelector'>,
) {
  const [view, { visible }, chosen] = [read.cluster.view.fork(), read, chosenNow(read, query)];
  const [podNamespace = '', podName] = query.pod?.split('/') ?? [];
  const subjects = {
    namespaces: chosen.lists,
    pod: podName ? { namespace: podNamespace, name: podName } : undefined,
    node: query.node,
    workload: query.workload && (await fullKeyOf(reader, view, visible, query.workload)),
  };
  const { pod, node, workload } = subjects;
  const isKnown = async (isPresent: unknown, subject: Subjects) =>
    Boolean(isPresent) || (await reader.knows([subject])).includes(true);
  const unmatched: Filter[] = [];
  // What a pattern matched in the past cannot be looked up.
  const absent = absentNamespaces({ view, visible }, query).filter((name) => !name.includes('*'));
  const recorded = absent.length > 0 ? await reader.knows(absent.map((namespace) => ({ namespace }))) : [];
  if (absent.some((name, index) => !visible.has(name) || !recorded[index])) unmatched.push('namespace');
  if (pod && !(visible.has(pod.namespace) && (await isKnown(view.get('Pod', pod.namespace, pod.name), { pod }))))
    unmatched.push('pod');
  if (node && !(await isKnown(view.node(node), { node }))) unmatched.push('node');
  const ref = workload ? parseWorkloadKey(workload) : undefined;
  if (ref && !(visible.has(ref.namespace) && (await isKnown(isInView(view, ref), { workload }))))
    unmatched.push('workload');
  return { subjects, unmatched };
}
