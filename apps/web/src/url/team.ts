import { computed, reactive } from 'vue';
import { useQuery } from './query';

/** The keys of the address that narrow a page to some namespaces. Links carry them from page to page. */
export const TEAM_KEYS = ['namespace', 'namespace-labels'] as const;

export function useTeam() {
  const [names, labels] = [useQuery('namespace'), useQuery('namespace-labels')];
  return reactive({
    /** Separated by commas. */
    names,
    labels,
    isChosen: computed(() => Boolean(names.value || labels.value)),
    /** The parameters of a question. */
    filter: computed(() => ({ namespace: names.value || undefined, namespaceSelector: labels.value || undefined })),
  });
}
