<script setup lang="ts">
import type { WorkloadExposure } from '@bayplan/api/alerts';
import { useAllPages, useApi } from '../data/use-api';
import { capitalised, formatPercent, shareOf } from '@bayplan/format';
import { useAsOf } from '../ui/as-of';
import { optionsOf } from '../ui/choices';
import { countColumn, linkColumn, shareColumn, textColumn } from '../ui/columns';
import DataTable from '../ui/DataTable.vue';
import FilterBar from '../ui/FilterBar.vue';
import ResourceView from '../ui/ResourceView.vue';
import StateMessage from '../ui/StateMessage.vue';
import type { Column } from '../ui/table';
import UiMeter from '../ui/UiMeter.vue';
import UiSegmented from '../ui/UiSegmented.vue';
import UiSelect from '../ui/UiSelect.vue';
import UiTag from '../ui/UiTag.vue';
import { useQuery } from '../url/query';
import { workloadKeyOf, workloadSubject } from '../url/subject';
import { useTeam } from '../url/team';
import { describeCoverage, describeRisks, formatMinutes, RISK_PHRASES, wasDown } from './exposure';

const SINGLES = [
  { value: 'include', label: 'Counted' },
  { value: 'exclude', label: 'Left out' },
] as const;
const PERIODS = ['24h', '7d', '30d'];
const REFRESHING = { topics: ['findings'], intervalMs: 10_000, pollMs: 10_000 } as const;

const period = useQuery<string>('period', '7d', PERIODS);
const singles = useQuery('singles', 'include', ['include', 'exclude']);
const team = useTeam();
const coverage = useApi('exposure', () => ({ period: period.value, limit: 1 }), REFRESHING);
const ranking = useAllPages(
  'exposure',
  () => ({ ...team.filter, period: period.value, singleReplicas: singles.value }),
  REFRESHING,
);

const asOf = useAsOf(() => ranking);
// Not "Safe": it may have been deleted, or scaled to zero.
const ending = ({ risk }: WorkloadExposure) =>
  risk ? capitalised(RISK_PHRASES[risk]) : asOf.value ? 'Not known' : 'Not exposed';
const shareFor = ({ exposedMinutes }: WorkloadExposure) => shareOf(exposedMinutes, coverage.data?.observedMinutes ?? 0);
const columns: Column<WorkloadExposure>[] = [
  linkColumn('workload', 'Workload', 220, ({ workload }) => workloadSubject(workload), { qualified: true }),
  {
    ...countColumn('exposed', 'Exposed or down', 140, (row: WorkloadExposure) => row.exposedMinutes),
    csvLabel: 'Exposed (minutes)',
    text: (row) => formatMinutes(row.exposedMinutes),
  },
  {
    ...countColumn('down', 'Down', 80, (row: WorkloadExposure) => row.minutesByRisk.down),
    csvLabel: 'Down (minutes)',
    text: (row) => (wasDown(row) ? formatMinutes(row.minutesByRisk.down) : '–'),
  },
  shareColumn('share', 'Of the observed time', 200, shareFor),
  textColumn('risks', 'How', 260, describeRisks),
  textColumn('risk', 'At the end', 160, ending),
];
</script>

<template>
  <FilterBar>
    <UiSegmented v-model="period" label="Period" :options="optionsOf(PERIODS)" />
    <UiSelect v-model="singles" label="Single replicas" :options="SINGLES" />
    <p class="soft">
      Time spent down, or one failure from an outage. {{ coverage.data && describeCoverage(coverage.data) }}
    </p>
  </FilterBar>
  <ResourceView v-slot="{ data }" :resource="ranking" what="the exposure">
    <StateMessage
      v-if="data.length === 0"
      :state="coverage.data?.observedMinutes ? 'good' : 'empty'"
      title="No workload was seen exposed or down"
    />
    <DataTable
      v-else
      default-sort="-exposed"
      class="card"
      label="Exposure"
      noun="workload"
      :rows="data"
      :columns="columns"
      :row-key="(row) => workloadKeyOf(row.workload)"
    >
      <template #share="{ row }">
        <UiMeter label="Exposed" :share="shareFor(row)" />
        <span class="figure percent">{{ formatPercent(shareFor(row)) }}</span>
      </template>
      <template #risk="{ row }">
        <UiTag v-if="row.risk === 'down'" tone="critical">Down</UiTag>
        <span v-else class="truncate">{{ ending(row) }}</span>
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
