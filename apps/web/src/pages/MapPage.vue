<script setup lang="ts">
import { computed } from 'vue';
import { useCluster } from '../data/cluster';
import { useOverview } from '../data/overview';
import { useApi } from '../data/use-api';
import { useShortcuts } from '../frame/shortcuts';
import { useInspection } from '../inspector/inspection';
import PendingTray from '../inspector/PendingTray.vue';
import WorstFindings from '../inspector/WorstFindings.vue';
import ClusterMap from '../map/ClusterMap.vue';
import MapWithSide from '../map/MapWithSide.vue';
import { overlayOfDiff, useComparison } from '../time/comparison';
import { later } from '../ui/later';
import ResourceView from '../ui/ResourceView.vue';
import { useQuery } from '../url/query';

const SubjectInspector = later(() => import('../inspector/SubjectInspector.vue'));
const ComparisonPanel = later(() => import('../time/ComparisonPanel.vue'));

const [cluster, inspection] = [useCluster(), useInspection()];
const namespace = useQuery('namespace');
const whole = useOverview();
const narrowed = useApi('overview', () => (namespace.value ? { namespace: namespace.value } : undefined));
const overview = computed(() => (namespace.value ? narrowed : whole));
const diff = useComparison(() => namespace.value);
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
        <WorstFindings :overview="data" :namespace="namespace" />
      </ResourceView>
      <PendingTray
        v-if="overview.data && (!inspection.subject || inspection.pod.data?.node === null)"
        :overview="overview.data"
        :selected="inspection.podName"
      />
    </template>
  </MapWithSide>
</template>
