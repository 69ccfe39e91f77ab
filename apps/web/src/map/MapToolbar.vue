<script setup lang="ts">
import type { NodeMap } from '@bayplan/api/map';
import { computed } from 'vue';
import { capitalised } from '@bayplan/format';
import TeamFilter from '../team/TeamFilter.vue';
import UiSearchField from '../ui/UiSearchField.vue';
import UiSegmented from '../ui/UiSegmented.vue';
import UiSelect from '../ui/UiSelect.vue';
import { METRIC_NAMES, METRICS } from './colouring';
import { GROUPINGS, useMapSettings } from './map-settings';
import { RESOURCE_CHOICES, usePackingSettings } from './packing/settings';

const props = defineProps<{ map: NodeMap | undefined; /** Something else decides the colours. */ coloured: boolean }>();
const settings = useMapSettings();
const { resourceName } = usePackingSettings();

const groupings = computed(() => [
  ...Object.entries(GROUPINGS).map(([value, noun]) => ({ value, label: capitalised(noun) })),
  ...(props.map?.nodeLabels ?? []).map((key) => ({ value: `label:${key}`, label: key })),
]);
const metrics = METRIC_NAMES.map((value) => ({ value, label: METRICS[value].title }));
const VIEWS = [
  { value: 'map', label: 'Show as a map', icon: 'map' },
  { value: 'packing', label: 'Show the packing', icon: 'packing' },
  { value: 'table', label: 'Show as a table', icon: 'table' },
] as const;
</script>

<template>
  <div class="toolbar row">
    <UiSelect v-model="settings.groupBy" label="Group" :options="groupings" />
    <UiSegmented
      v-if="settings.view === 'packing'"
      v-model="resourceName"
      label="Resource"
      :options="RESOURCE_CHOICES"
    />
    <UiSelect v-else-if="!coloured" v-model="settings.metric" label="Colour" :options="metrics" />
    <TeamFilter compact />
    <UiSearchField v-model="settings.search" class="filter" label="Filter by name" placeholder="Pod or node name" />
    <label class="field row filter selector">
      <span class="faint">Pods</span>
      <UiSearchField v-model="settings.labelSelector" label="Filter by pod label" placeholder="by label" />
    </label>
    <label class="field row filter selector">
      <span class="faint">Nodes</span>
      <UiSearchField v-model="settings.nodeSelector" label="Filter by node label" placeholder="by label" />
    </label>
    <UiSegmented v-model="settings.view" class="push views" label="View" :options="VIEWS" />
  </div>
</template>

<style scoped>
.toolbar {
  flex: none;
  padding: 8px 16px;
  overflow-x: auto;
  border-bottom: var(--hairline);
  background: var(--surface);
  font-size: var(--text-sm);
  scrollbar-width: thin;
}
.toolbar > * {
  flex: none;
}
.toolbar > .filter {
  flex: 1 1 0;
  min-width: 96px;
  max-width: 220px;
}
.toolbar > .selector {
  gap: 6px;
  min-width: 132px;
  padding-right: 2px;
}
.selector:focus-within {
  outline: 2px solid var(--accent);
  outline-offset: -1px;
}
.selector > input {
  width: 100%;
  height: 100%;
  padding: 0;
  border: 0;
  outline: 0;
  background: none;
}
/* On a phone the bar scrolls, and its far end would go unseen. */
@media (width < 800px) {
  .views {
    order: -1;
  }
}
</style>
