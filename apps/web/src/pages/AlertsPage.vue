<script setup lang="ts">
import { computed } from 'vue';
import AlertsTab from '../alerts/AlertsTab.vue';
import ExposureTab from '../alerts/ExposureTab.vue';
import ReceiverRows from '../alerts/ReceiverRows.vue';
import SilencesTab from '../alerts/SilencesTab.vue';
import { useCluster } from '../data/cluster';
import { useApi } from '../data/use-api';
import EventsTab from '../events/EventsTab.vue';
import NoHistory from '../events/NoHistory.vue';
import RemovalsTab from '../events/RemovalsTab.vue';
import IncidentsTab from '../incidents/IncidentsTab.vue';
import OpenIncidents from '../incidents/OpenIncidents.vue';
import TeamFilter from '../team/TeamFilter.vue';
import PageLayout from '../ui/PageLayout.vue';
import ResourceView from '../ui/ResourceView.vue';
import UiNote from '../ui/UiNote.vue';
import { useLinks } from '../url/links';
import { useQuery } from '../url/query';

const TABS = {
  alerts: 'Alerts',
  incidents: 'Incidents',
  exposure: 'Exposure',
  silences: 'Silences',
  receivers: 'Receivers',
  events: 'Events',
  removals: 'Removals',
};

const [cluster, links] = [useCluster(), useLinks()];
const isFile = cluster.status.origin === 'file';
const tab = useQuery<string>('tab', 'alerts', Object.keys(TABS));
const receivers = useApi('receivers', () => (isFile ? undefined : { at: undefined }), { topics: [], pollMs: 10_000 });
const failing = computed(() => receivers.data?.items.filter(({ state }) => state === 'failing') ?? []);
</script>

<template>
  <PageLayout title="Alerts and events">
    <template v-if="!isFile && tab !== 'silences' && tab !== 'receivers'" #actions><TeamFilter /></template>
    <NoHistory v-if="isFile" what="alerts or events" />
    <template v-else>
      <nav aria-label="Alerts and events">
        <RouterLink
          v-for="(label, name) in TABS"
          :key="name"
          :to="links.to(['alerts'], { tab: name === 'alerts' ? undefined : name })"
          :aria-current="name === tab ? 'page' : undefined"
        >
          {{ label }}
        </RouterLink>
      </nav>
      <template v-if="tab !== 'receivers'">
        <UiNote v-for="{ name, error } in failing" :key="name" severity="critical"
          >Alerts are not reaching {{ name }}: {{ error }}</UiNote
        >
      </template>
      <OpenIncidents v-if="tab === 'alerts'" />
      <AlertsTab v-if="tab === 'alerts'" />
      <IncidentsTab v-else-if="tab === 'incidents'" />
      <ExposureTab v-else-if="tab === 'exposure'" />
      <SilencesTab v-else-if="tab === 'silences'" />
      <EventsTab v-else-if="tab === 'events'" />
      <RemovalsTab v-else-if="tab === 'removals'" />
      <ResourceView v-else v-slot="{ data }" :resource="receivers" what="the receivers">
        <p v-if="cluster.at" class="faint small">This is their health at present.</p>
        <ReceiverRows :receivers="data.items" />
      </ResourceView>
    </template>
  </PageLayout>
</template>

<style scoped>
nav {
  display: flex;
  flex-wrap: wrap;
  gap: 0 min(20px, 2.4vw);
  margin-top: -8px;
  border-bottom: var(--hairline);
}
nav a {
  margin-bottom: -1px;
  padding: 6px 0;
  border-bottom: 2px solid transparent;
  color: var(--text-faint);
  font-weight: 500;
}
nav a:hover,
nav a[aria-current] {
  color: var(--text);
}
nav a[aria-current] {
  border-color: var(--accent);
}
</style>
