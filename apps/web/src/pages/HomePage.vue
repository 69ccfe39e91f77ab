<script setup lang="ts">
import { useIntervalFn } from '@vueuse/core';
import { computed, watchEffect } from 'vue';
import { useRoute, useRouter } from 'vue-router';
import { useConfigStatus } from '../data/config-status';
import { loadFleet, useFleetHeartbeat } from '../data/fleet';
import { doubt } from '../data/freshness';
import { useLoader } from '../data/resource';
import FleetCard from '../fleet/FleetCard.vue';
import AppBar from '../frame/AppBar.vue';
import ConfigNotice from '../frame/ConfigNotice.vue';
import DoubtNotice from '../frame/DoubtNotice.vue';
import PageLayout from '../ui/PageLayout.vue';
import ResourceView from '../ui/ResourceView.vue';
import { clusterPath } from '../url/links';

const REFRESH_MS = 2000;

const [route, router] = [useRoute(), useRouter()];
const fleet = useLoader(
  () => 'fleet',
  (_, signal) => loadFleet(signal),
);
const config = useConfigStatus();
useIntervalFn(() => document.hidden || [fleet, config].forEach((loader) => loader.invalidate()), REFRESH_MS);
useFleetHeartbeat(() => fleet.asOf ?? null);
const isFleet = computed(() => (fleet.data?.length ?? 0) > 1);

watchEffect(() => {
  const [only, another] = fleet.data ?? [];
  if (only && !another) void router.replace({ path: clusterPath(only.name, 'map'), query: route.query });
});
</script>

<template>
  <header v-if="isFleet"><AppBar /><DoubtNotice :doubt="doubt" /><ConfigNotice :status="config.data" /></header>
  <main>
    <ResourceView v-slot="{ data }" :resource="fleet" what="the clusters">
      <PageLayout v-if="isFleet" title="Clusters">
        <ul>
          <FleetCard v-for="(entry, i) in data" :key="i" :entry="entry" />
        </ul>
      </PageLayout>
    </ResourceView>
  </main>
</template>

<style scoped>
ul {
  display: grid;
  grid-template-columns: repeat(auto-fill, minmax(min(340px, 100%), 1fr));
  gap: 12px;
}
</style>
