<script setup lang="ts">
import type { Disruptions } from '@bayplan/api/removals';
import { computed } from 'vue';
import { DAY_MS } from '@bayplan/common';
import { counted, formatCount, formatTime } from '@bayplan/format';
import { useCluster } from '../data/cluster';
import { useApi } from '../data/use-api';
import { formatDayAndClock } from '../local-time';
import { optionsOf } from '../ui/choices';
import { countColumn, linkColumn, textColumn } from '../ui/columns';
import DataTable from '../ui/DataTable.vue';
import ResourceView from '../ui/ResourceView.vue';
import type { Column } from '../ui/table';
import TableCard from '../ui/TableCard.vue';
import UiSegmented from '../ui/UiSegmented.vue';
import { useQuery } from '../url/query';
import { workloadKeyOf, workloadSubject } from '../url/subject';
import { useTeam } from '../url/team';
import { ACTOR_LABELS } from './actors';
import RemovalsSection from './RemovalsSection.vue';

type Row = Disruptions['items'][number];

const DAYS: Readonly<Record<string, number>> = { '24h': 1, '7d': 7, '30d': 30 };
const MAX_RANKED = 100;

const cluster = useCluster();
const [period, team] = [useQuery<string>('period', '7d', Object.keys(DAYS)), useTeam()];
// Not from the ticking clock, which would make a new question every second.
const from = computed(() => (cluster.at ? Date.parse(cluster.at) : Date.now()) - (DAYS[period.value] ?? 0) * DAY_MS);
const ranking = useApi(
  'disruptions',
  () => ({
    from: formatTime(from.value),
    to: cluster.at,
    at: undefined,
    ...team.filter,
    limit: MAX_RANKED,
  }),
  { topics: ['objects'], intervalMs: 10_000 },
);

const coverage = computed(() => {
  if (!ranking.data?.keptFrom) return '';
  const { keptFrom, gaps, next } = ranking.data;
  return [
    `Pods that were evicted, preempted or lost since ${formatDayAndClock(Math.max(from.value, Date.parse(keptFrom)))}.`,
    'Rollouts, scale-downs and deletions do not count.',
    gaps.length > 0 && `Nor does what happened in ${counted(gaps.length, 'gap')}.`,
    next && `These are the first ${MAX_RANKED}.`,
  ]
    .filter(Boolean)
    .join(' ');
});

const columns: Column<Row>[] = [
  linkColumn('workload', 'Workload', 220, ({ workload }) => workloadSubject(workload), { qualified: true }),
  countColumn('lost', 'Pods lost', 96, (row) => row.disruptions),
  textColumn('actors', 'By', 360, ({ actors }) =>
    actors.map(({ actor, disruptions }) => `${ACTOR_LABELS[actor]} ${formatCount(disruptions)}`).join(', '),
  ),
  { ...textColumn('last', 'Last', 130, (row: Row) => row.lastAt), text: (row) => formatDayAndClock(row.lastAt) },
];
</script>

<template>
  <TableCard title="Most disrupted workloads">
    <template #actions
      ><UiSegmented v-model="period" label="Period" :options="optionsOf(Object.keys(DAYS))"
    /></template>
    <template #summary>{{ coverage }}</template>
    <ResourceView v-slot="{ data }" :resource="ranking" what="the disruptions">
      <p v-if="data.items.length === 0" class="soft padded">No workload was seen to be disrupted.</p>
      <DataTable
        v-else
        default-sort="-lost"
        label="Most disrupted workloads"
        noun="workload"
        :rows="data.items"
        :columns="columns"
        :row-key="(row) => workloadKeyOf(row.workload)"
      />
    </ResourceView>
  </TableCard>
  <!-- In a whole cluster, rollouts and scale-downs would bury the rest. -->
  <RemovalsSection v-bind="team.filter" :page-size="50" usual-actor="disruptions" />
</template>
