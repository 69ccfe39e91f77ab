<script setup lang="ts">
import { useCluster } from '../data/cluster';
import { useApi } from '../data/use-api';
import UiSection from '../ui/UiSection.vue';
import { useTeam } from '../url/team';
import IncidentRows from './IncidentRows.vue';

/** Those of the instant on show. It takes no room where there are none. */
const [cluster, team] = [useCluster(), useTeam()];
const incidents = useApi(
  'incidents',
  () => ({
    ...team.filter,
    at: undefined,
    from: cluster.at,
    to: cluster.at,
    state: cluster.at ? undefined : ('open' as const),
    limit: 10,
  }),
  { topics: ['findings'], pollMs: 5000 },
);
</script>

<template>
  <UiSection v-if="incidents.data?.items.length" :title="cluster.at ? 'Incidents at this instant' : 'Open incidents'">
    <IncidentRows :incidents="incidents.data.items" />
  </UiSection>
</template>
