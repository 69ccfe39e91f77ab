<script setup lang="ts">
import type { WorkloadExposure } from '@bayplan/api/alerts';
import { computed } from 'vue';
import { useAllPages, useApi } from '../data/use-api';
import { formatPercent, shareOf } from '../format';
import DataTable from '../ui/DataTable.vue';
import FilterBar from '../ui/FilterBar.vue';
import ResourceView from '../ui/ResourceView.vue';
import StateMessage from '../ui/StateMessage.vue';
import SubjectLink from '../ui/SubjectLink.vue';
import type { Column } from '../ui/table';
import UiMeter from '../ui/UiMeter.vue';
import UiSegmented from '../ui/UiSegmented.vue';
import UiSelect from '../ui/UiSelect.vue';
import { useQuery } from '../url/query';
import { workloadKeyOf, workloadSubject } from '../url/subject';
import { RISK_LABELS } from './alert-state';
import { describeCoverage, describeRisks, formatMinutes, PERIODS, usePeriod } from './exposure';

const SINGLES = [
  { value: 'include', label: 'Counted' },
  { value: 'exclude', label: 'Left out' },
] as const;
const REFRESHING = { topics: [], pollMs: 60_000 };

const [period, sort] = [usePeriod(), useQuery('sort', '-exposed')];
const singles = useQuery('singles', 'include', ['include', 'exclude']);
const coverage = useApi('exposure', () => ({ period: period.value, limit: 1 }), REFRESHING);
const ranking = useAllPages('exposure', () => ({ period: period.value, singleReplicas: singles.value }), REFRESHING);

const shareFor = ({ exposedMinutes }: WorkloadExposure) => shareOf(exposedMinutes, coverage.data?.observedMinutes ?? 0);
const columns = computed((): Column<WorkloadExposure>[] => [
  { key: 'workload', label: 'Workload', width: 220, value: ({ workload }) => `${workload.namespace}/${workload.name}` },
  {
    key: 'exposed',
    label: 'Exposed',
    csvLabel: 'Exposed minutes',
    numeric: true,
    value: (row) => row.exposedMinutes,
    text: (row) => formatMinutes(row.exposedMinutes),
  },
  { key: 'share', label: 'Of the observed time', width: 200, value: shareFor },
  { key: 'risks', label: 'What it hung on', width: 260, value: describeRisks },
  { key: 'risk', label: 'At the end', width: 120, value: ({ risk }) => (risk ? RISK_LABELS[risk] : 'Safe') },
]);
</script>

<template>
  <FilterBar>
    <UiSegmented v-model="period" label="Period" :options="PERIODS" />
    <UiSelect v-model="singles" label="Single replicas" :options="SINGLES" />
    <p class="soft">Time spent one failure from an outage. {{ coverage.data && describeCoverage(coverage.data) }}</p>
  </FilterBar>
  <ResourceView v-slot="{ data }" :resource="ranking" what="the exposure">
    <StateMessage
      v-if="data.length === 0"
      :state="coverage.data?.observedMinutes ? 'good' : 'empty'"
      title="No workload was seen exposed"
    />
    <DataTable
      v-else
      v-model:sort="sort"
      class="card"
      label="Exposure"
      noun="workload"
      :rows="data"
      :columns="columns"
      :row-key="(row) => workloadKeyOf(row.workload)"
    >
      <template #workload="{ row: { workload } }">
        <SubjectLink class="truncate" :subject="workloadSubject(workload)"
          >{{ workload.namespace }}/{{ workload.name }}</SubjectLink
        >
      </template>
      <template #share="{ row }">
        <UiMeter label="Exposed" :share="shareFor(row)" />
        <span class="figure percent">{{ formatPercent(shareFor(row)) }}</span>
      </template>
    </DataTable>
  </ResourceView>
</template>

<style scoped>
.percent {
  width: 40px;
  text-align: right;
}
</style>
