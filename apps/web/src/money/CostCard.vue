<script setup lang="ts">
import { COST_AMOUNTS, costRowsOf, csvHeadingOf, titleOfGrouping, type CostRow } from '@bayplan/api/cost-table';
import type { CostOverview } from '@bayplan/api/money';
import { formatMoney } from '@bayplan/format';
import { computed, shallowRef, useTemplateRef, watch, watchEffect, type ComponentPublicInstance } from 'vue';
import { useRoute } from 'vue-router';
import type { Resource } from '../data/resource';
import { useAllPages, useApi } from '../data/use-api';
import { countColumn, textColumn } from '../ui/columns';
import CutNote from '../ui/CutNote.vue';
import DataTable from '../ui/DataTable.vue';
import ResourceView from '../ui/ResourceView.vue';
import ShortName from '../ui/ShortName.vue';
import type { Column } from '../ui/table';
import TableCard from '../ui/TableCard.vue';
import UiNote from '../ui/UiNote.vue';
import UiSearchField from '../ui/UiSearchField.vue';
import UiSegmented from '../ui/UiSegmented.vue';
import { patched, useQuery } from '../url/query';
import { qualifiedName } from '../url/subject';
import { useTeam } from '../url/team';
import CostBar from './CostBar.vue';

const props = defineProps<{ period: string }>();

const GROUPINGS = [
  { value: 'workload', label: 'Workload' },
  { value: 'namespace', label: 'Namespace' },
  { value: 'label', label: 'Label' },
] as const;
const FIRST_ROWS = 200;
const REFRESHING = { topics: ['usage', 'objects'], intervalMs: 60_000 } as const;

const [route, team] = [useRoute(), useTeam()];
const grouping = useQuery('cost-by', 'workload', ['workload', 'namespace', 'label']);
const label = useQuery('cost-label');
const reach = useQuery('show-cost');
const by = computed(() => (grouping.value === 'label' ? `label:${label.value || 'team'}` : grouping.value));

const query = computed(() => ({ ...props, ...team.filter, by: by.value }));
const cost = useApi('usage/cost', () => ({ ...query.value, limit: FIRST_ROWS }), REFRESHING);
const hasMore = computed(() => Boolean(cost.data?.next));
const showsMore = computed(() => hasMore.value && reach.value === 'all');
const all = useAllPages('usage/cost', () => (showsMore.value ? query.value : undefined), REFRESHING);

// The last one stays, and with it the card and its field, while a label's key is mistyped.
const overview = shallowRef<CostOverview | null>(null);
watchEffect(() => cost.data && (overview.value = cost.data.overview));
const isRefused = computed(() => grouping.value === 'label' && cost.error !== undefined);
const hasTable = computed(() => overview.value?.totals || isRefused.value);

const card = useTemplateRef<ComponentPublicInstance>('card');
watch(card, (shown) => route.hash === '#cost' && shown?.$el.scrollIntoView(), { once: true });

const awaited = computed((): Resource<unknown> => (showsMore.value ? all : cost));
const rows = computed(() => {
  const items = (showsMore.value ? all.data : cost.data?.items) ?? [];
  return overview.value ? Object.values(costRowsOf(overview.value, items)).flat() : [];
});
const columns = computed((): Column<CostRow>[] => {
  const shown = overview.value;
  if (!shown) return [];
  const hasUnpriced = rows.value.some(({ unpricedPods }) => unpricedPods);
  return [
    textColumn('name', titleOfGrouping(by.value), 170, ({ name }) => name),
    ...COST_AMOUNTS.map(({ key, label: title }) => ({
      ...countColumn(key, title, 90, (row: CostRow) => row[key]),
      csvLabel: csvHeadingOf(title, shown),
      text: (row: CostRow) => formatMoney(row[key], shown.prices.currency),
    })),
    countColumn('pods', 'Pods', 60, ({ pods }) => pods),
    ...(hasUnpriced ? [countColumn('unpriced', 'Unpriced pods', 90, (row: CostRow) => row.unpricedPods)] : []),
  ];
});
</script>

<template>
  <TableCard
    v-if="overview || isRefused"
    ref="card"
    :title="overview ? `Cost in ${overview.prices.currency} a month` : 'Cost'"
    :aria-busy="cost.loading || all.loading"
  >
    <template v-if="hasTable" #actions>
      <UiSearchField v-if="grouping === 'label'" v-model="label" label="Label's key" placeholder="team" />
      <UiSegmented v-model="grouping" label="Cost by" :options="GROUPINGS" />
    </template>
    <template v-if="overview" #summary>
      <p>{{ overview.summary }}</p>
      <UiNote v-for="warning in overview.warnings" :key="warning" severity="warning">{{ warning }}</UiNote>
      <CostBar v-if="overview.totals" :totals="overview.totals" />
      <p class="faint small">{{ [overview.basis, ...overview.notes].join(' ') }}</p>
      <CutNote v-if="hasMore && !showsMore" @all="reach = 'all'"
        >The table and its export have only the {{ FIRST_ROWS }} that waste most.</CutNote
      >
    </template>
    <ResourceView v-if="hasTable" :resource="awaited" what="the costs">
      <DataTable
        sort-key="sort-cost"
        :label="`Cost by ${titleOfGrouping(by)}`"
        :rows="rows"
        :columns="columns"
        :row-key="({ name }) => name"
      >
        <template #name="{ row: { name, workload, pods } }">
          <RouterLink
            v-if="workload && workload.kind !== 'Pod'"
            class="link truncate"
            :to="{ query: patched(route.query, { workload: name }) }"
            ><ShortName :name="qualifiedName(workload)"
          /></RouterLink>
          <ShortName v-else :class="{ soft: pods === null }" :name="workload ? qualifiedName(workload) : name" />
        </template>
      </DataTable>
    </ResourceView>
  </TableCard>
</template>
