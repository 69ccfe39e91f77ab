<script setup lang="ts">
import { computed } from 'vue';
import { useCluster } from '../data/cluster';
import { useTeamOverview } from '../data/overview';
import { useShortcuts } from '../frame/shortcuts';
import { useInspection } from '../inspector/inspection';
import PendingTray from '../inspector/PendingTray.vue';
import WorstFindings from '../inspector/WorstFindings.vue';
import ClusterMap from '../map/ClusterMap.vue';
import MapWithSide from '../map/MapWithSide.vue';
import { overlayOfDiff, useComparison } from '../time/comparison';
import { later } from '../ui/later';
import ResourceView from '../ui/ResourceView.vue';

const SubjectInspector = later(() => import('../inspector/SubjectInspector.vue'));
const ComparisonPanel = later(() => import('../time/ComparisonPanel.vue'));

const [cluster, inspection] = [useCluster(), useInspection()];
const [overview, diff] = [useTeamOverview(), useComparison()];
const overlay = computed(() => ({ ...(diff.data && overlayOfDiff(diff.data)), ...inspection.overlay }));

useShortcuts({ Escape: () => (inspection.subject = undefined) });
</script>

<template>
  <MapWithSide>
    <h1 class="visually-hidden">Map</h1>
    <ClusterMap
      :overlay="overlay"
      :workload="inspection.workload"
      :selected-nodes="inspection.nodes"
      :selected-pod="inspection.podName"
      @pick="inspection.subject = $event"
    />
    <template #side>
      <SubjectInspector v-if="inspection.subject" :inspection="inspection" />
      <ComparisonPanel v-else-if="cluster.since" :diff="diff" />
      <ResourceView v-else v-slot="{ data }" :resource="overview" what="the findings">
        <WorstFindings :overview="data" />
      </ResourceView>
      <PendingTray
        v-if="overview.data && (!inspection.subject || inspection.pod.data?.node === null)"
        :overview="overview.data"
        :selected="inspection.podName"
      />
    </template>
  </MapWithSide>
</template>
