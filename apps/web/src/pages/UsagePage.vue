<script setup lang="ts">
import { computed } from 'vue';
import { useRoute } from 'vue-router';
import { CPU, MEMORY, PERIOD_NAMES, PERIODS } from '../capacity/resources';
import { useCluster } from '../data/cluster';
import { useAllPages, useApi } from '../data/use-api';
import { DAY_MS } from '@bayplan/common';
import { formatCount, formatDuration } from '@bayplan/format';
import CostCard from '../money/CostCard.vue';
import TeamFilter from '../team/TeamFilter.vue';
import CutNote from '../ui/CutNote.vue';
import DataTable from '../ui/DataTable.vue';
import PageLayout from '../ui/PageLayout.vue';
import ResourceView from '../ui/ResourceView.vue';
import ShortName from '../ui/ShortName.vue';
import StateMessage from '../ui/StateMessage.vue';
import TableCard from '../ui/TableCard.vue';
import UiNote from '../ui/UiNote.vue';
import UiSection from '../ui/UiSection.vue';
import UiSegmented from '../ui/UiSegmented.vue';
import UiSelect from '../ui/UiSelect.vue';
import { patched, useQuery } from '../url/query';
import { parseSubject } from '../url/subject';
import { useTeam } from '../url/team';
import BackfillNote from '../usage/BackfillNote.vue';
import { coveredMsOf } from '../usage/coverage';
import { NAMESPACE_COLUMNS } from '../usage/tables';
import UsageDialog from '../usage/UsageDialog.vue';
import UsagePlot from '../usage/UsagePlot.vue';
import UsageTable from '../usage/UsageTable.vue';
import UsageTotals from '../usage/UsageTotals.vue';
import { formatTarget } from '../what-if/steps';

const RESOURCES = [CPU, MEMORY].map(({ name, label }) => ({ value: name, label }));
const REFRESHING = { topics: ['usage', 'objects'], intervalMs: 60_000 } as const;
const FIRST_WORKLOADS = 150;

const route = useRoute();
const cluster = useCluster();
const isFile = cluster.status.origin === 'file';
const [team, opened] = [useTeam(), useQuery('workload')];
const period = useQuery('period', '7d', PERIOD_NAMES);
const [table, reach] = [useQuery('table'), useQuery('show-workloads')];
const ranking = computed(() => (table.value === 'risk' ? 'risk' : 'waste'));
const resourceName = useQuery('resource', CPU.name, [CPU.name, MEMORY.name]);
const resource = computed(() => (resourceName.value === MEMORY.name ? MEMORY : CPU));

const summary = useApi('usage', () => ({ ...team.filter, period: period.value, sort: ranking.value }), REFRESHING);
const savings = useApi('usage/savings', () => ({ ...team.filter, period: period.value }), REFRESHING);

const totals = computed(() => summary.data?.cluster);
const isCut = computed(() => reach.value !== 'all' && (totals.value?.workloads ?? 0) > FIRST_WORKLOADS);
const workloads = useAllPages(
  'usage/workloads',
  // The summary says whether they have to be ranked.
  () =>
    summary.data && {
      period: period.value,
      ...team.filter,
      sort: isCut.value ? ranking.value : undefined,
      limit: reach.value === 'all' ? undefined : FIRST_WORKLOADS,
    },
  REFRESHING,
);
/** Figures from a few minutes look as sure as those from a week, unless the page says so. */
const tooShort = computed(() => {
  const containers = workloads.data?.flatMap((workload) => workload.containers) ?? [];
  const usages = containers.flatMap(({ cpuMillis, memoryBytes }) => [cpuMillis, memoryBytes]);
  const allWithheld = usages.every(
    ({ recommendation, withTarget }) => recommendation.outcome === 'refused' && !withTarget,
  );
  const most = containers.reduce((longest, { coverage }) => Math.max(longest, coverage ?? 0), 0);
  const coveredMs = allWithheld && summary.data && coveredMsOf(most, summary.data.usageBasis);
  return coveredMs && coveredMs < DAY_MS ? formatDuration(coveredMs) : undefined;
});
const listed = computed(() => workloads.data?.find((workload) => formatTarget(workload) === opened.value));
const unlisted = useApi(
  'workloads/{namespace}/{kind}/{name}/usage',
  () => {
    const subject = isCut.value && workloads.data && !listed.value && parseSubject(`workload:${opened.value}`);
    if (!subject || subject.type !== 'workload') return undefined;
    return { namespace: subject.namespace, kind: subject.kind, name: subject.name, period: period.value };
  },
  REFRESHING,
);
const shown = computed(() => listed.value ?? unlisted.data);
</script>

<template>
  <PageLayout title="Usage" :aria-busy="summary.loading || workloads.loading">
    <template #summary>{{ summary.data?.usageBasis.note }}</template>
    <template #actions>
      <TeamFilter />
      <UiSelect
        v-if="!isFile || summary.data?.usageBasis.source === 'rollups'"
        v-model="period"
        label="Period"
        :options="PERIODS"
      />
      <UiSegmented v-model="resourceName" label="Resource" :options="RESOURCES" />
    </template>
    <BackfillNote />
    <ResourceView v-slot="{ data }" :resource="summary" what="the usage">
      <StateMessage
        v-if="!totals?.workloads"
        state="empty"
        :title="`There are no workloads${data.narrowedTo ? ` in ${data.narrowedTo.description}` : ''}`"
      />
      <template v-else>
        <div class="stack">
          <UiNote v-if="tooShort" severity="info"
            >These figures rest on only {{ tooShort }} of readings, and every recommendation{{
              isCut ? ' on show' : ''
            }}
            is withheld.</UiNote
          >
          <UsageTotals :totals="totals" :savings="savings" :narrowed-to="data.narrowedTo?.description" />
          <p v-if="savings.data?.workloads" class="faint small">
            {{ savings.data.note }} <span class="soft">{{ savings.data.money?.message }}</span>
          </p>
          <UiNote v-if="totals.caveat" severity="info">{{ totals.caveat }}</UiNote>
          <CutNote v-if="isCut" @all="reach = 'all'">
            The plot, the table of workloads and its export have only the first {{ formatCount(FIRST_WORKLOADS) }} of
            {{ formatCount(totals.workloads) }} workloads{{ totals.waste ? `, ranked by ${ranking}` : '' }}.
          </CutNote>
        </div>
        <div class="pair">
          <UiSection class="card" :title="`${resource.label}: request against use`">
            <StateMessage v-if="!totals.waste" state="empty" title="Usage is unknown">
              <template v-if="isFile">
                This file has no pod metrics. <code>bayplan snapshot</code> saves them where the cluster has
                metrics-server.
              </template>
              <template v-else>
                Nothing was read in this period. Usage comes from metrics-server or Prometheus;
                <code>bayplan doctor</code> checks for them.
              </template>
            </StateMessage>
            <ResourceView v-else v-slot="{ data: all }" :resource="workloads" what="the workloads">
              <UsagePlot :workloads="all" :resource="resource" @pick="opened = formatTarget($event)" />
            </ResourceView>
          </UiSection>
          <TableCard :title="`${data.narrowedTo ? 'Namespaces' : 'All namespaces'} by ${ranking}`" class="namespaces">
            <DataTable
              sort-key="sort-namespaces"
              label="Usage by namespace"
              noun="namespace"
              :rows="data.namespaces"
              :columns="NAMESPACE_COLUMNS"
              :row-key="({ name }) => name"
              :selected-key="team.names"
            >
              <template #name="{ row: { name } }">
                <RouterLink
                  class="link truncate"
                  :to="{ query: patched(route.query, { namespace: name === team.names ? '' : name }) }"
                >
                  <ShortName :name="name" />
                </RouterLink>
              </template>
            </DataTable>
          </TableCard>
        </div>
        <ResourceView v-slot="{ data: all }" :resource="workloads" what="the workloads">
          <UsageTable :workloads="all" :resource="resource" />
        </ResourceView>
        <CostCard v-if="workloads.data" :period="period" />
      </template>
    </ResourceView>
    <UsageDialog v-if="shown" :workload="shown" :period="period" @close="opened = ''" />
  </PageLayout>
</template>

<style scoped>
.pair {
  display: grid;
  grid-template-columns: minmax(0, 1fr);
  gap: 16px;
}
.namespaces {
  max-height: 390px;
}
@media (width >= 1000px) {
  .pair {
    grid-template-columns: minmax(0, 3fr) minmax(460px, 2fr);
  }
}
</style>
