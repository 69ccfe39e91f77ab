<script setup lang="ts">
import { computed } from 'vue';
import { useCluster } from '../data/cluster';
import { useApi } from '../data/use-api';
import RemovalsSection from '../events/RemovalsSection.vue';
import TimelineSection from '../events/TimelineSection.vue';
import FindingRows from '../findings/FindingRows.vue';
import { formatCount } from '@bayplan/format';
import PageColumns from '../ui/PageColumns.vue';
import PageLayout from '../ui/PageLayout.vue';
import ResourceView from '../ui/ResourceView.vue';
import UiButton from '../ui/UiButton.vue';
import UiSection from '../ui/UiSection.vue';
import { useLinks } from '../url/links';
import { workloadKeyOf, workloadSubject } from '../url/subject';
import WorkloadUsagePanel from '../usage/WorkloadUsagePanel.vue';
import PlacementRules from '../workload/PlacementRules.vue';
import ReplicaGrid from '../workload/ReplicaGrid.vue';
import { describeReplicas } from '../workload/replicas';
import SpreadFigures from '../workload/SpreadFigures.vue';
import SpreadOverTime from '../workload/SpreadOverTime.vue';
import WorkloadExposure from '../workload/WorkloadExposure.vue';
import WorkloadHeadroom from '../workload/WorkloadHeadroom.vue';
import WorkloadPods from '../workload/WorkloadPods.vue';

const props = defineProps<{ namespace: string; kind: string; name: string }>();
const [cluster, links] = [useCluster(), useLinks()];
const isFile = cluster.status.origin === 'file';
const subject = computed(() => ({ namespace: props.namespace, kind: props.kind, name: props.name }));
const key = computed(() => workloadKeyOf(props));
const workload = useApi('workloads/{namespace}/{kind}/{name}', () => subject.value, { topics: ['objects'] });
const findings = useApi('findings', () => ({ workload: key.value, details: 'false' }), { topics: ['findings'] });

const summary = computed(() => {
  if (!workload.data) return '';
  const { pendingPods } = workload.data;
  return describeReplicas(workload.data) + (pendingPods > 0 ? `, and ${formatCount(pendingPods)} pending` : '');
});
</script>

<template>
  <PageLayout :key="key" :title="name" :kicker="`${kind} in ${namespace}`">
    <template #summary>{{ summary }}</template>
    <template v-if="workload.data" #actions>
      <UiButton icon="map" :to="links.onMap(workloadSubject(subject))">Show on the map</UiButton>
    </template>
    <ResourceView v-slot="{ data }" :resource="workload" what="the workload">
      <p v-if="data.note" class="soft wrap">{{ data.note }}</p>
      <FindingRows v-if="findings.data?.items.length" :findings="findings.data.items" hide-subject />
      <PageColumns>
        <UiSection title="Replicas by zone and node" class="card">
          <ReplicaGrid v-if="data.replicas > 0" :workload="data" />
          <p v-else class="soft">No replica is running.</p>
          <SpreadFigures :workload="data" />
        </UiSection>
        <SpreadOverTime :workload="subject" />
        <RemovalsSection :workload="key" />
        <UiSection title="Usage against requests" class="card"><WorkloadUsagePanel :workload="subject" /></UiSection>
        <WorkloadPods :workload="key" />
        <template #side>
          <PlacementRules :rules="data.placementRules" :findings="findings.data?.items" />
          <WorkloadExposure v-if="!isFile" :workload="key" />
          <WorkloadHeadroom :workload="subject" />
          <TimelineSection :workload="key" />
        </template>
      </PageColumns>
    </ResourceView>
    <TimelineSection v-if="workload.error?.status === 404 && !isFile" :workload="key" />
  </PageLayout>
</template>
