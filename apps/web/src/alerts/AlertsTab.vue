<script setup lang="ts">
import { computed } from 'vue';
import { useCluster } from '../data/cluster';
import { usePages } from '../data/use-api';
import FilterBar from '../ui/FilterBar.vue';
import ResourceView from '../ui/ResourceView.vue';
import StateMessage from '../ui/StateMessage.vue';
import UiButton from '../ui/UiButton.vue';
import UiSegmented from '../ui/UiSegmented.vue';
import UiSelect from '../ui/UiSelect.vue';
import { useQuery } from '../url/query';
import { useTeam } from '../url/team';
import AlertRows from './AlertRows.vue';

const STATES = [
  { value: 'open', label: 'Open' },
  { value: 'all', label: 'Open and past' },
] as const;
const SEVERITIES = [
  { value: '', label: 'All' },
  { value: 'warning', label: 'Warning and worse' },
  { value: 'critical', label: 'Critical' },
] as const;

const cluster = useCluster();
const state = useQuery('state', 'open', ['open', 'all']);
const severity = useQuery('severity', '', ['', 'warning', 'critical']);
const team = useTeam();
const filtered = computed(() => Boolean(severity.value || team.isChosen));
const alerts = usePages(
  'alerts',
  () => {
    const open = cluster.at ? { from: cluster.at } : { state: 'open' as const };
    return {
      at: undefined,
      to: cluster.at,
      ...(state.value === 'open' && open),
      severity: severity.value || undefined,
      ...team.filter,
    };
  },
  50,
  { topics: ['findings'], pollMs: 5000 },
);
</script>

<template>
  <FilterBar>
    <UiSegmented v-model="state" label="State" :options="STATES" />
    <UiSelect v-model="severity" label="Severity" :options="SEVERITIES" />
  </FilterBar>
  <ResourceView v-slot="{ data }" :resource="alerts.list" what="the alerts">
    <StateMessage v-if="data.items.length === 0 && filtered" state="empty" title="No alert matches" />
    <StateMessage
      v-else-if="data.items.length === 0"
      state="good"
      :title="state === 'open' ? 'No alert is open' : 'Nothing has alerted'"
    >
      A finding becomes an alert once it has held for a while.
    </StateMessage>
    <div v-else class="card padded"><AlertRows :alerts="data.items" /></div>
    <p v-if="data.more"><UiButton @click="alerts.showMore()">Show earlier</UiButton></p>
  </ResourceView>
</template>
