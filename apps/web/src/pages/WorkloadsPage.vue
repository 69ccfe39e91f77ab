<script setup lang="ts">
import type { Finding } from '@bayplan/api/findings';
import type { Workload } from '@bayplan/api/inventory';
import { computed } from 'vue';
import { useAllPages } from '../data/use-api';
import { formatCount, formatPercent, UNKNOWN } from '../format';
import { choicesOf } from '../ui/choices';
import DataTable from '../ui/DataTable.vue';
import FilterBar from '../ui/FilterBar.vue';
import PageLayout from '../ui/PageLayout.vue';
import ResourceView from '../ui/ResourceView.vue';
import SeverityGlyph from '../ui/SeverityGlyph.vue';
import StateMessage from '../ui/StateMessage.vue';
import type { Column } from '../ui/table';
import UiSearchField from '../ui/UiSearchField.vue';
import UiSelect from '../ui/UiSelect.vue';
import { useLinks } from '../url/links';
import { useQuery } from '../url/query';
import { workloadKeyOf, workloadSubject } from '../url/subject';

const links = useLinks();
const [namespace, kind, search, sort] = [
  useQuery('namespace'),
  useQuery('kind'),
  useQuery('search'),
  useQuery('sort', 'worst'),
];
const workloads = useAllPages('workloads', () => ({}), { topics: ['objects'], intervalMs: 5000 });
const findings = useAllPages('findings', () => ({ details: false }), { topics: ['findings'], intervalMs: 5000 });

// Findings come worst first, so the earliest of each workload is the one that stays.
const worst = computed(
  () =>
    new Map(
      (findings.data ?? [])
        .toReversed()
        .map((finding): [string, Finding] => [finding.workload ? workloadKeyOf(finding.workload) : '', finding]),
    ),
);
const worstOf = (workload: Workload) => worst.value.get(workloadKeyOf(workload));
const rows = computed(() =>
  (workloads.data ?? []).filter(
    (workload) =>
      [workload.namespace, ''].includes(namespace.value) &&
      [workload.kind, ''].includes(kind.value) &&
      workload.name.toLowerCase().includes(search.value.toLowerCase()),
  ),
);

const RANKS = { critical: 1, warning: 2, info: 3 };

const spreadColumns = (noun: 'node' | 'zone', counts: 'byNode' | 'byZone'): Column<Workload>[] => [
  {
    key: `${noun}s`,
    label: noun === 'node' ? 'Nodes' : 'Zones',
    numeric: true,
    width: 76,
    value: (row) => Object.keys(row[counts]).length,
  },
  {
    key: `${noun}-skew`,
    label: noun === 'node' ? 'Node skew' : 'Zone skew',
    numeric: true,
    width: 96,
    value: (row) => row[`${noun}Spread`]?.skew ?? null,
  },
  {
    key: `${noun}-loss`,
    label: `In one ${noun}`,
    numeric: true,
    value: (row) => row[`${noun}Spread`]?.shareLost ?? null,
    text: (row) => formatPercent(row[`${noun}Spread`]?.shareLost ?? null),
  },
];

const columns: Column<Workload>[] = [
  { key: 'name', label: 'Workload', width: 160, value: (row) => row.name },
  { key: 'namespace', label: 'Namespace', width: 112, value: (row) => row.namespace },
  { key: 'kind', label: 'Kind', width: 104, value: (row) => row.kind },
  {
    key: 'worst',
    label: 'Worst finding',
    width: 176,
    value(row) {
      const finding = worstOf(row);
      return finding ? `${RANKS[finding.severity]} ${finding.severity}: ${finding.rule}` : null;
    },
  },
  {
    key: 'replicas',
    label: 'Replicas',
    numeric: true,
    width: 92,
    value: (row) => row.replicas,
    text: ({ replicas, desiredReplicas }) =>
      formatCount(replicas) +
      ([null, replicas].includes(desiredReplicas) ? '' : ` of ${formatCount(desiredReplicas ?? 0)}`),
  },
  { key: 'pending', label: 'Pending', numeric: true, width: 84, value: (row) => row.pendingPods },
  ...spreadColumns('node', 'byNode'),
  ...spreadColumns('zone', 'byZone'),
];
</script>

<template>
  <PageLayout title="Workloads" fill>
    <template #summary
      >Skew is the fullest node's or zone's replicas less the emptiest's. “In one” is the share of replicas that a
      single failure would take.</template
    >
    <ResourceView v-slot="{ data }" :resource="workloads" what="the workloads">
      <FilterBar>
        <UiSelect
          v-model="namespace"
          label="Namespace"
          :options="choicesOf(data.map((workload) => workload.namespace))"
        />
        <UiSelect v-model="kind" label="Kind" :options="choicesOf(data.map((workload) => workload.kind))" />
        <UiSearchField v-model="search" label="Filter by name" />
      </FilterBar>
      <StateMessage
        v-if="rows.length === 0"
        state="empty"
        :title="data.length === 0 ? 'No workloads' : 'No workload matches'"
      />
      <DataTable
        v-else
        v-model:sort="sort"
        class="card"
        label="Workloads"
        noun="workload"
        :rows="rows"
        :columns="columns"
        :row-key="workloadKeyOf"
      >
        <template #name="{ row }">
          <RouterLink class="link truncate" :title="row.name" :to="links.page(workloadSubject(row))">{{
            row.name
          }}</RouterLink>
        </template>
        <template #worst="{ row }">
          <template v-for="finding in [worstOf(row)]" :key="finding?.id">
            <SeverityGlyph v-if="finding" :severity="finding.severity" />
            <span class="truncate" :class="{ faint: !finding }" :title="finding?.summary">{{
              finding?.rule ?? UNKNOWN
            }}</span>
          </template>
        </template>
      </DataTable>
    </ResourceView>
  </PageLayout>
</template>
