<script setup lang="ts">
import type { WorkloadUsage } from '@bayplan/api/usage';
import { computed } from 'vue';
import { useRoute } from 'vue-router';
import type { Sized } from '../capacity/resources';
import DataTable from '../ui/DataTable.vue';
import SeverityGlyph from '../ui/SeverityGlyph.vue';
import ShortName from '../ui/ShortName.vue';
import StateMessage from '../ui/StateMessage.vue';
import TableCard from '../ui/TableCard.vue';
import UiSegmented from '../ui/UiSegmented.vue';
import UiTag from '../ui/UiTag.vue';
import { patched, useQuery } from '../url/query';
import { qualifiedName } from '../url/subject';
import { formatTarget } from '../what-if/steps';
import {
  changeOf,
  containersOf,
  recommendationColumns,
  RISK_COLUMNS,
  WASTE_COLUMNS,
  type ContainerRow,
} from './tables';

/** `workloads` come ranked by waste. */
const props = defineProps<{ workloads: readonly WorkloadUsage[]; resource: Sized }>();

const TABLES = [
  { value: 'waste', label: 'Waste' },
  { value: 'risk', label: 'Risk' },
  { value: 'recommendations', label: 'Recommendations' },
] as const;

const route = useRoute();
const table = useQuery('table', 'waste', ['waste', 'risk', 'recommendations']);
const title = computed(() =>
  table.value === 'recommendations' ? `${props.resource.label} recommendations` : `Workloads by ${table.value}`,
);
const ranked = computed(() =>
  (table.value === 'risk'
    ? props.workloads.filter(({ risks }) => risks.length > 0).sort((a, b) => b.riskScore - a.riskScore)
    : props.workloads
  ).map((workload) => ({ workload })),
);
const containers = computed(() => containersOf(props.workloads, props.resource));
const usageOf = ({ container }: ContainerRow) => container[props.resource.key];
const linkOf = (workload: WorkloadUsage) => ({
  to: { query: patched(route.query, { workload: formatTarget(workload) }) },
});
</script>

<template>
  <TableCard :title="title">
    <template #actions><UiSegmented v-model="table" label="Table" :options="TABLES" /></template>
    <DataTable
      v-if="table === 'recommendations'"
      :label="title"
      noun="container"
      :rows="containers"
      :columns="recommendationColumns(resource)"
      :row-key="({ workload, container }) => `${formatTarget(workload)} ${container.name}`"
    >
      <template #workload="{ row: { workload } }">
        <RouterLink class="link truncate" v-bind="linkOf(workload)"
          ><ShortName :name="qualifiedName(workload)"
        /></RouterLink>
      </template>
      <template #recommended="{ row }">
        <UiTag v-if="changeOf(usageOf(row))" tone="accent"
          >{{ resource.format(changeOf(usageOf(row))?.request) }}{{ usageOf(row).withTarget ? ' + HPA' : '' }}</UiTag
        >
        <span v-else class="faint">{{ usageOf(row).recommendation.outcome === 'keep' ? 'Keep' : 'Withheld' }}</span>
      </template>
    </DataTable>
    <StateMessage v-else-if="ranked.length === 0" state="empty" title="No workload is known to be at risk">
      None was killed for memory, or seen throttled, near its memory limit or far above a request.
    </StateMessage>
    <DataTable
      v-else
      :label="title"
      noun="workload"
      :rows="ranked"
      :columns="table === 'risk' ? RISK_COLUMNS : WASTE_COLUMNS"
      :row-key="({ workload }) => formatTarget(workload)"
    >
      <template #workload="{ row: { workload } }">
        <RouterLink class="link truncate" v-bind="linkOf(workload)"
          ><ShortName :name="qualifiedName(workload)"
        /></RouterLink>
        <SeverityGlyph v-if="workload.risks.length > 0" severity="warning" :size="12" />
        <UiTag v-if="workload.patch || workload.autoscalerChange?.command" tone="accent">Patch</UiTag>
      </template>
    </DataTable>
  </TableCard>
</template>
