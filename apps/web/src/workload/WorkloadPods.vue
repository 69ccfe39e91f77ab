<script setup lang="ts">
import type { Pod } from '@bayplan/api/inventory';
import { useAllPages } from '../data/use-api';
import { formatBytes, formatCpu, UNKNOWN } from '../format';
import DataTable from '../ui/DataTable.vue';
import ResourceView from '../ui/ResourceView.vue';
import SubjectLink from '../ui/SubjectLink.vue';
import type { Column } from '../ui/table';
import TimeAgo from '../ui/TimeAgo.vue';
import UiSection from '../ui/UiSection.vue';
import UiTag from '../ui/UiTag.vue';
import { useQuery } from '../url/query';
import { nodeSubject, podSubject } from '../url/subject';
import { standingOf } from '../why/pod-standing';

const props = defineProps<{ /** namespace/Kind/name */ workload: string }>();

const COLUMNS: Column<Pod>[] = [
  { key: 'name', label: 'Pod', width: 220, value: (pod) => pod.name },
  { key: 'state', label: 'State', width: 108, value: (pod) => standingOf(pod).label },
  { key: 'node', label: 'Node', width: 130, value: (pod) => pod.node },
  {
    key: 'cpu',
    label: 'CPU',
    csvLabel: 'CPU used (millicores)',
    numeric: true,
    width: 88,
    value: (pod) => pod.used?.cpuMillis ?? null,
    text: (pod) => formatCpu(pod.used?.cpuMillis),
  },
  {
    key: 'memory',
    label: 'Memory',
    csvLabel: 'Memory used (bytes)',
    numeric: true,
    width: 88,
    value: (pod) => pod.used?.memoryBytes ?? null,
    text: (pod) => formatBytes(pod.used?.memoryBytes),
  },
  { key: 'created', label: 'Created', width: 116, value: (pod) => pod.createdAt },
];

const sort = useQuery('sort');
const pods = useAllPages('pods', () => ({ workload: props.workload }), {
  topics: ['objects', 'usage'],
  intervalMs: 2000,
});
</script>

<template>
  <UiSection title="Pods" class="card">
    <template #actions><span class="faint small">Open one to see why it is where it is</span></template>
    <ResourceView v-slot="{ data }" :resource="pods" what="its pods">
      <p v-if="data.length === 0" class="soft">It has no pods.</p>
      <DataTable
        v-else
        v-model:sort="sort"
        class="table"
        label="Pods"
        noun="pod"
        :rows="data"
        :columns="COLUMNS"
        :row-key="(pod) => pod.uid"
      >
        <template #name="{ row }"
          ><SubjectLink class="truncate" :title="row.name" :subject="podSubject(row)"
        /></template>
        <template #state="{ row }"
          ><UiTag :tone="standingOf(row).tone">{{ standingOf(row).label }}</UiTag></template
        >
        <template #node="{ row }">
          <SubjectLink v-if="row.node" class="truncate" :title="row.node" :subject="nodeSubject(row.node)" />
          <span v-else class="faint">{{ UNKNOWN }}</span>
        </template>
        <template #created="{ row }"><TimeAgo v-if="row.createdAt" class="truncate" :time="row.createdAt" /></template>
      </DataTable>
    </ResourceView>
  </UiSection>
</template>

<style scoped>
.table {
  max-height: 440px;
  margin: -4px -16px -16px;
  border-radius: 0 0 var(--radius-lg) var(--radius-lg);
}
</style>
