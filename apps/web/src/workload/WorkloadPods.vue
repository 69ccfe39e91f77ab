<script setup lang="ts">
import type { Pod } from '@bayplan/api/inventory';
import { CPU, MEMORY } from '../capacity/resources';
import { useFirstItems } from '../data/use-api';
import { amountColumn, linkColumn, textColumn } from '../ui/columns';
import CutNote from '../ui/CutNote.vue';
import DataTable from '../ui/DataTable.vue';
import ResourceView from '../ui/ResourceView.vue';
import type { Column } from '../ui/table';
import TimeAgo from '../ui/TimeAgo.vue';
import UiSection from '../ui/UiSection.vue';
import UiTag from '../ui/UiTag.vue';
import { nodeSubject, podSubject } from '../url/subject';
import { standingOf } from '../why/pod-standing';

const props = defineProps<{ /** namespace/Kind/name */ workload: string }>();

const COLUMNS: Column<Pod>[] = [
  linkColumn<Pod>('name', 'Pod', 220, podSubject),
  textColumn('state', 'State', 108, (pod) => standingOf(pod).label),
  linkColumn('node', 'Node', 130, ({ node }) => (node ? nodeSubject(node) : undefined)),
  amountColumn('cpu', 'CPU used', 92, CPU, (pod) => pod.used?.cpuMillis ?? null),
  amountColumn('memory', 'Memory used', 112, MEMORY, (pod) => pod.used?.memoryBytes ?? null),
  textColumn('created', 'Created', 116, (pod) => pod.createdAt),
];

const FIRST_PODS = 200;

const { list: pods, loadAll } = useFirstItems('pods', () => ({ workload: props.workload }), FIRST_PODS, {
  topics: ['objects', 'usage'],
  intervalMs: 2000,
});
</script>

<template>
  <UiSection title="Pods" class="card">
    <template #actions><span class="faint small">Open one to see why it is where it is</span></template>
    <ResourceView v-slot="{ data }" :resource="pods" what="its pods">
      <CutNote v-if="data.more" @all="loadAll"
        >The table and its export have only the first {{ FIRST_PODS }} pods by name.</CutNote
      >
      <p v-if="data.items.length === 0" class="soft">It has no pods.</p>
      <DataTable
        v-else
        class="table"
        label="Pods"
        noun="pod"
        :rows="data.items"
        :columns="COLUMNS"
        :row-key="(pod) => pod.uid"
      >
        <template #state="{ row }"
          ><UiTag :tone="standingOf(row).tone">{{ standingOf(row).label }}</UiTag></template
        >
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
