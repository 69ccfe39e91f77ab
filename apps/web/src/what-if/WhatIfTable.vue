<script setup lang="ts">
import type { FailureMatrix, Simulation } from '@bayplan/api/simulation';
import { shownOutcomeOf } from '@bayplan/api/simulation-digest';
import { formatCount } from '@bayplan/format';
import { computed, onMounted, useTemplateRef } from 'vue';
import CutNote from '../ui/CutNote.vue';
import DataTable from '../ui/DataTable.vue';
import ShortName from '../ui/ShortName.vue';
import UiButton from '../ui/UiButton.vue';
import UiSelect from '../ui/UiSelect.vue';
import UiTag from '../ui/UiTag.vue';
import { useLinks } from '../url/links';
import { useQuery } from '../url/query';
import { qualifiedName } from '../url/subject';
import { OUTCOMES, sizeOf } from './outcomes';
import { formatTarget, whatIfLink } from './steps';
import { FAILURE_COLUMNS, POD_COLUMNS, WORKLOAD_COLUMNS } from './tables';
import VerdictTag from './VerdictTag.vue';

/** Stands in for the map. */
const props = defineProps<{
  table: 'pods' | 'workloads' | 'matrix';
  simulation?: Simulation;
  matrix?: FailureMatrix;
}>();
defineEmits<{ close: []; all: [] }>();

const TITLES = { pods: 'Pods that move, appear or go', workloads: 'Workloads affected', matrix: 'Single failures' };
const CHOICES = [
  { value: '', label: 'All' },
  ...Object.entries(OUTCOMES).map(([value, { label }]) => ({ value, label })),
];

// On a phone it is below the answer that led to it.
const section = useTemplateRef('section');
onMounted(() => section.value?.scrollIntoView({ block: 'nearest' }));

const links = useLinks();
const outcome = useQuery('outcome', '', Object.keys(OUTCOMES));
const pods = computed(() =>
  props.simulation?.pods.filter((pod) => !outcome.value || shownOutcomeOf(pod) === outcome.value),
);
/** Undefined where the table is whole. */
const cut = computed(() => {
  const { table, simulation, matrix } = props;
  if (table === 'matrix')
    return (
      matrix?.abridged && { shown: matrix.items.length, all: matrix.abridged.zone.total + matrix.abridged.node.total }
    );
  return simulation?.abridged && { shown: simulation[table].length, all: sizeOf(simulation)[table] };
});
</script>

<template>
  <section ref="section" class="what-if-table">
    <header class="row">
      <UiButton icon="back" @click="$emit('close')">Map</UiButton>
      <h2 class="truncate">{{ TITLES[table] }}</h2>
      <UiSelect v-if="table === 'pods'" v-model="outcome" class="push" label="Outcome" :options="CHOICES" />
    </header>
    <CutNote v-if="cut && cut.shown < cut.all" class="cut" @all="$emit('all')">
      The table, its sorting and its export have only {{ formatCount(cut.shown) }} of {{ formatCount(cut.all) }} rows:
      {{ table === 'pods' ? 'the first of each outcome' : 'the worst' }}.
    </CutNote>
    <DataTable
      v-if="table === 'pods' && pods"
      label="What-if pods"
      noun="pod"
      :rows="pods"
      :columns="POD_COLUMNS"
      :row-key="(pod) => `${qualifiedName(pod)} ${pod.fromNode} ${pod.outcome}`"
    >
      <template #outcome="{ row }"
        ><span class="tags">
          <UiTag :tone="OUTCOMES[shownOutcomeOf(row)].tone">{{ OUTCOMES[shownOutcomeOf(row)].label }}</UiTag>
          <UiTag v-if="row.preempted" tone="warning">Preempted</UiTag></span
        >
      </template>
    </DataTable>
    <DataTable
      v-else-if="table === 'workloads' && simulation"
      label="What-if workloads"
      noun="workload"
      :rows="simulation.workloads"
      :columns="WORKLOAD_COLUMNS"
      :row-key="formatTarget"
    >
      <template #worst="{ row }">
        <UiTag v-if="row.down" tone="critical">Down</UiTag>
        <template v-else>{{ row.replicasAtWorst }}</template>
      </template>
    </DataTable>
    <DataTable
      v-else-if="matrix"
      label="Single failures"
      noun="failure"
      :rows="matrix.items"
      :columns="FAILURE_COLUMNS"
      :row-key="({ type, name }) => `${type}:${name}`"
    >
      <template #name="{ row }">
        <RouterLink class="link truncate" :to="whatIfLink(links, { type: `lose-${row.type}`, name: row.name })">
          <ShortName :name="row.name" />
        </RouterLink>
      </template>
      <template #verdict="{ row }"><VerdictTag :verdict="row.verdict" /></template>
    </DataTable>
  </section>
</template>

<style scoped>
.cut {
  padding: 8px 16px;
  border-bottom: var(--hairline);
}
.what-if-table {
  display: flex;
  flex: 1;
  flex-direction: column;
  min-width: 0;
  min-height: 0;
  background: var(--surface);
}
header {
  flex: none;
  gap: 12px;
  height: 45px;
  padding: 0 16px;
  border-bottom: var(--hairline);
}
.data-table {
  flex: 1;
}
.tags {
  display: flex;
  flex-wrap: wrap;
  gap: 0.125rem;
}
</style>
