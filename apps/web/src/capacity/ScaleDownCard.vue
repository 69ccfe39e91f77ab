<script setup lang="ts">
import type { ScaleDownItem } from '@bayplan/api/scale-down';
import { VERDICT_LABELS } from '@bayplan/api/scale-down-wording';
import { describeMoneyUnit, formatCount } from '@bayplan/format';
import { useMediaQuery } from '@vueuse/core';
import { computed } from 'vue';
import { useLongList } from '../data/use-long-list';
import DataTable from '../ui/DataTable.vue';
import FirstFew from '../ui/FirstFew.vue';
import ResourceView from '../ui/ResourceView.vue';
import ShortName from '../ui/ShortName.vue';
import StateMessage from '../ui/StateMessage.vue';
import SubjectLink from '../ui/SubjectLink.vue';
import type { Paging } from '../ui/table';
import TableCard from '../ui/TableCard.vue';
import UiButton from '../ui/UiButton.vue';
import UiNote from '../ui/UiNote.vue';
import UiSelect from '../ui/UiSelect.vue';
import { useQuery } from '../url/query';
import { nodeSubject, qualifiedName, workloadKeyOf } from '../url/subject';
import NodeHolders from './NodeHolders.vue';
import { reasonOf, scaleDownColumns } from './scale-down-columns';
import ScaleDownTag from './ScaleDownTag.vue';

const props = defineProps<{ pool?: string; zone?: string }>();

const VERDICTS = Object.keys(VERDICT_LABELS) as ScaleDownItem['verdict'][];
const SORTS = (['node', 'pool', 'price', 'verdict', 'blockers'] as const).flatMap((key) => [key, `-${key}` as const]);

const isNarrow = useMediaQuery('(width < 1040px)');
const [verdict, holder] = [useQuery('verdict', '', ['', ...VERDICTS]), useQuery('holder')];
const sort = useQuery('sort-scale-down', 'verdict', SORTS);
const list = useLongList(
  'capacity/scale-down',
  () => ({ ...props, verdict: verdict.value || undefined, workload: holder.value, sort: sort.value }),
  ({ node }) => node,
  { intervalMs: 15_000 },
);
const answer = computed(() => list.resource.data);
const isFiltered = computed(() => Boolean(verdict.value || holder.value));
/** Without an autoscaler the summary says all that there is to say. */
const hasRows = computed(() => isFiltered.value || list.counts?.byVerdict['no-autoscaler'] !== list.counts?.total);

const verdicts = computed(() => [
  { value: '' as const, label: 'All' },
  ...VERDICTS.filter((value) => value === verdict.value || list.counts?.byVerdict[value]).map((value) => ({
    value,
    label: `${VERDICT_LABELS[value]} (${formatCount(list.counts?.byVerdict[value] ?? 0)})`,
  })),
]);
const holders = computed(() => [
  { value: '', label: 'Anything' },
  ...(answer.value?.holders ?? []).map(({ workload }) => ({
    value: workloadKeyOf(workload),
    label: qualifiedName(workload),
  })),
]);
const paging = computed((): Paging<ScaleDownItem> => ({
  total: list.counts?.total ?? 0,
  selection: list.selection,
  isBusy: list.isBusy,
  showMore: list.showMore,
  all: () => list.all({ sort: undefined }),
}));
</script>

<template>
  <TableCard title="Scale-down" :aria-busy="list.resource.loading">
    <template v-if="hasRows" #actions>
      <UiSelect v-model="verdict" label="Verdict" :options="verdicts" />
      <UiSelect v-if="holders.length > 1 || holder" v-model="holder" label="Held by" :options="holders" />
    </template>
    <template v-if="answer" #summary>
      <p :class="{ lead: hasRows }">{{ answer.summary }}</p>
      <template v-if="hasRows">
        <p v-if="answer.money">{{ answer.money.message }}</p>
        <UiNote v-for="warning in answer.warnings" :key="warning" severity="warning">{{ warning }}</UiNote>
        <NodeHolders v-if="answer.holders.length > 0" :holders="answer.holders" />
        <p class="faint small">
          {{ answer.notes.join(' ')
          }}<template v-if="answer.prices"> Amounts are in {{ describeMoneyUnit(answer.prices) }}.</template>
        </p>
      </template>
    </template>
    <ResourceView :resource="list.resource" what="the autoscalers' verdicts">
      <template v-if="!hasRows" />
      <StateMessage v-else-if="list.items.length === 0" state="empty" title="No node matches" />
      <div v-else-if="isNarrow" class="stack narrow">
        <FirstFew v-slot="{ shown }" name="verdicts" :items="list.items" :count="5">
          <ol class="divided" aria-label="Scale-down">
            <li v-for="item in shown" :key="item.node">
              <p class="row">
                <SubjectLink class="truncate" :subject="nodeSubject(item.node)"
                  ><ShortName :name="item.node"
                /></SubjectLink>
                <ScaleDownTag class="push" :verdict="item.verdict" />
              </p>
              <p class="soft small wrap">{{ reasonOf(item) }}</p>
            </li>
          </ol>
          <p v-if="list.hasMore && shown.length === list.items.length">
            <UiButton @click="list.showMore">Load more</UiButton>
          </p>
        </FirstFew>
      </div>
      <DataTable
        v-else
        sort-key="sort-scale-down"
        default-sort="verdict"
        label="Scale-down"
        noun="node"
        :rows="list.items"
        :columns="scaleDownColumns(answer?.prices)"
        :row-key="({ node }) => node"
        :paging="paging"
      >
        <template #verdict="{ row }"><ScaleDownTag :verdict="row.verdict" /></template>
      </DataTable>
    </ResourceView>
  </TableCard>
</template>

<style scoped>
.lead {
  color: var(--text);
  font-weight: 600;
}
.narrow {
  padding: 12px 14px;
}
</style>
