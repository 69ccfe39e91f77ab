<script setup lang="ts">
import type { ListedWorkload, WorkloadsQuery } from '@bayplan/api/inventory';
import { useMediaQuery } from '@vueuse/core';
import { computed } from 'vue';
import { useLongList } from '../data/use-long-list';
import { rankOf } from '../findings/wording';
import { capitalised, formatCount, UNKNOWN } from '@bayplan/format';
import TeamFilter from '../team/TeamFilter.vue';
import { countColumn, linkColumn, shareColumn, textColumn } from '../ui/columns';
import DataTable from '../ui/DataTable.vue';
import FilterBar from '../ui/FilterBar.vue';
import PageLayout from '../ui/PageLayout.vue';
import ResourceView from '../ui/ResourceView.vue';
import SeverityGlyph from '../ui/SeverityGlyph.vue';
import ShortName from '../ui/ShortName.vue';
import StateMessage from '../ui/StateMessage.vue';
import SubjectLink from '../ui/SubjectLink.vue';
import type { Column, Paging } from '../ui/table';
import { tallyChoices } from '../ui/tally-choices';
import UiSearchField from '../ui/UiSearchField.vue';
import UiSelect from '../ui/UiSelect.vue';
import { useQuery } from '../url/query';
import { workloadKeyOf, workloadSubject } from '../url/subject';
import { useTeam } from '../url/team';

type Row = ListedWorkload;

const spreadColumns = (domain: 'node' | 'zone', counts: 'byNode' | 'byZone'): Column<Row>[] => [
  countColumn(`${domain}s`, `${capitalised(domain)}s`, 70, (row) => Object.keys(row[counts]).length),
  countColumn(`${domain}-skew`, `${capitalised(domain)} skew`, 64, (row) => row[`${domain}Spread`]?.skew ?? null),
  shareColumn(`${domain}-loss`, `In one ${domain}`, 70, (row) => row[`${domain}Spread`]?.shareLost ?? null),
];

const NAME = linkColumn<Row>('name', 'Workload', 322, workloadSubject, { qualified: true });
/** A column's key is the server's name for its order. */
const FIGURES: Column<Row>[] = [
  {
    ...textColumn('worst', 'Worst finding', 172, ({ worstFinding: worst }: Row) =>
      worst ? `${worst.severity}: ${worst.rule}` : null,
    ),
    rank: (row) => rankOf(row.worstFinding?.severity),
  },
  textColumn('kind', 'Kind', 112, (row) => row.kind),
  {
    ...countColumn('replicas', 'Replicas', 80, (row: Row) => row.replicas),
    text: ({ replicas, desiredReplicas }) =>
      formatCount(replicas) +
      ([null, replicas].includes(desiredReplicas) ? '' : ` of ${formatCount(desiredReplicas ?? 0)}`),
  },
  countColumn('ready', 'Ready', 68, (row) => row.readyReplicas),
  countColumn('pending', 'Pending', 76, (row) => row.pendingPods),
  ...spreadColumns('node', 'byNode'),
  ...spreadColumns('zone', 'byZone'),
];
const SORTS = [NAME, ...FIGURES].flatMap(({ key }) => [key, `-${key}`]) as NonNullable<WorkloadsQuery['sort']>[];

// On a phone the namespace has a line of its own, so that the name is whole and the worst finding's glyph in sight.
const isNarrow = useMediaQuery('(width < 720px)');
const columns = computed(() => [isNarrow.value ? { ...NAME, width: 260, lines: 2 } : NAME, ...FIGURES]);

const [team, kind, search] = [useTeam(), useQuery('kind'), useQuery('search')];
const sort = useQuery('sort', 'worst', SORTS);
const list = useLongList(
  'workloads',
  () => ({
    ...team.filter,
    kind: kind.value,
    text: search.value,
    sort: sort.value,
    findings: 'true' as const,
  }),
  workloadKeyOf,
  { topics: ['objects', 'findings'], intervalMs: 5000 },
);
const paging = computed((): Paging<Row> => ({
  total: list.counts?.total ?? 0,
  selection: list.selection,
  isBusy: list.isBusy,
  showMore: list.showMore,
  // Unsorted, since a workload whose figures change between two pages could else be missed.
  all: () => list.all({ sort: undefined }),
}));
</script>

<template>
  <PageLayout title="Workloads" fill>
    <template #summary
      >Skew is the fullest node's or zone's replicas less the emptiest's. “In one” is the share of replicas that a
      single failure would take.</template
    >
    <template #actions><TeamFilter /></template>
    <FilterBar v-if="list.counts || list.resource.error?.status === 400">
      <UiSelect v-model="kind" label="Kind" :options="tallyChoices(list.counts?.byKind, kind)" />
      <UiSearchField v-model="search" label="Filter by name" />
    </FilterBar>
    <ResourceView :resource="list.resource" what="the workloads">
      <StateMessage
        v-if="list.items.length === 0"
        state="empty"
        :title="list.counts?.unfiltered ? 'No workload matches' : 'No workloads'"
      />
      <DataTable
        v-else
        default-sort="worst"
        class="card"
        label="Workloads"
        noun="workload"
        :rows="list.items"
        :columns="columns"
        :row-key="workloadKeyOf"
        :paging="paging"
      >
        <template v-if="isNarrow" #name="{ row }">
          <SubjectLink class="truncate" :subject="workloadSubject(row)">
            <ShortName class="faint small" :name="row.namespace" />
            <ShortName :name="row.name" />
          </SubjectLink>
        </template>
        <template #worst="{ row: { worstFinding: finding } }">
          <SeverityGlyph v-if="finding" :severity="finding.severity" />
          <span class="truncate" :class="{ faint: !finding }" :title="finding?.summary">{{
            finding?.rule ?? UNKNOWN
          }}</span>
        </template>
      </DataTable>
    </ResourceView>
  </PageLayout>
</template>
