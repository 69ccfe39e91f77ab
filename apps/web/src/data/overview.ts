import { createInjectionState } from '@vueuse/core';
import { computed } from 'vue';
import { sentence } from '@bayplan/format';
import { useTeam } from '../url/team';
import { useCluster } from './cluster';
import { CHECKING, reportDoubt } from './freshness';
import { useApi } from './use-api';

const [provideOverview, useShared] = createInjectionState(() => {
  const cluster = useCluster();
  const overview = useApi('overview', () => ({}), { topics: ['objects', 'findings'] });
  // Until it has come, nothing says whether the instant was observed.
  reportDoubt(() => {
    if (cluster.at && !overview.data) return CHECKING;
    const gap = overview.data?.gap;
    return (
      gap && { kind: 'gap', title: 'This instant was not observed.', reason: sentence(gap.reason), asOf: gap.from }
    );
  });
  return overview;
});

export { provideOverview };

/** The frame's own, so that the verdict and a page's lists agree. */
export const useOverview = () => useShared() ?? provideOverview();

const [provideTeamOverview, useSharedOfTeam] = createInjectionState((whole: ReturnType<typeof useOverview>) => {
  const team = useTeam();
  const narrowed = useApi('overview', () => (team.isChosen ? team.filter : undefined), {
    topics: ['objects', 'findings'],
  });
  return computed(() => (team.isChosen ? narrowed : whole));
});

export { provideTeamOverview };

/** Of the namespaces that the address names, or else the whole cluster's. */
export const useTeamOverview = () => useSharedOfTeam() ?? provideTeamOverview(useOverview());
