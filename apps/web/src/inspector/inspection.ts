import { computed, reactive } from 'vue';
import { useApi } from '../data/use-api';
import { useFinding } from '../findings/use-finding';
import { colouringOfRefusals } from '../map/refusals';
import { useSelection } from '../url/links';
import { useExplanation } from '../why/use-explanation';

/** Explanations take the server real work. */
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
  const explanation = useExplanation(() => (isPending.value ? podName.value : undefined), SLOWLY);
  const check = useFinding(() => (subject.value?.type === 'finding' ? subject.value.id : undefined));
  const about = computed(() => check.data?.finding ?? check.data?.outcome);

  return reactive({
    subject,
    podName,
    pod,
    explanation,
    finding: check,
    workload: computed(() => {
      if (subject.value?.type === 'workload') return subject.value;
      return isPending.value ? undefined : (about.value?.workload ?? pod.data?.workload);
    }),
    nodes: computed(() => {
      if (subject.value?.type === 'node') return [subject.value.name];
      const node = pod.data?.node ?? about.value?.node;
      return node ? [node] : (check.data?.finding?.evidence.nodes ?? []);
    }),
    overlay: computed(() => explanation.data && { colouring: colouringOfRefusals(explanation.data) }),
  });
}

export type Inspection = ReturnType<typeof useInspection>;
