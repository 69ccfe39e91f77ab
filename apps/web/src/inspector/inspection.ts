import { computed, reactive } from 'vue';
import { useApi } from '../data/use-api';
import { colouringOfRefusals } from '../map/refusals';
import { useSelection } from '../url/links';

/** Causes, fixes and explanations take the server real work. */
const SLOWLY = { intervalMs: 5000, topics: ['objects', 'findings'] } as const;

/** What is known of the selection, and so what the map should pick out. */
export function useInspection() {
  const subject = useSelection();
  const podName = computed(() => {
    const selected = subject.value;
    return selected?.type === 'pod' ? { namespace: selected.namespace, name: selected.name } : undefined;
  });
  const pod = useApi('pods/{namespace}/{name}', () => podName.value);
  const isPending = computed(() => pod.data?.node === null);
  const explanation = useApi(
    'pods/{namespace}/{name}/explanation',
    () => (isPending.value ? podName.value : undefined),
    SLOWLY,
  );
  const finding = useApi(
    'findings/{id}',
    () => (subject.value?.type === 'finding' ? { id: subject.value.id } : undefined),
    SLOWLY,
  );

  return reactive({
    subject,
    podName,
    pod,
    explanation,
    finding,
    workload: computed(() => {
      if (subject.value?.type === 'workload') return subject.value;
      return isPending.value ? undefined : (finding.data?.workload ?? pod.data?.workload);
    }),
    nodes: computed(() => {
      if (subject.value?.type === 'node') return [subject.value.name];
      const node = pod.data?.node ?? finding.data?.node;
      return node ? [node] : (finding.data?.evidence.nodes ?? []);
    }),
    overlay: computed(() => explanation.data && { colouring: colouringOfRefusals(explanation.data) }),
  });
}

export type Inspection = ReturnType<typeof useInspection>;
