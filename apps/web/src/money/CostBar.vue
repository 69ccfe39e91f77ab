<script setup lang="ts">
import type { CostOverview } from '@bayplan/api/money';
import { formatPercent, shareOf } from '@bayplan/format';
import { computed } from 'vue';

const props = defineProps<{ totals: NonNullable<CostOverview['totals']> }>();

const PARTS = [
  { key: 'needed', label: 'Needed', fill: 'var(--scale-4)' },
  { key: 'waste', label: 'Waste', fill: 'var(--scale-2)' },
  { key: 'unmeasured', label: 'Usage unknown', fill: 'var(--series-6)' },
  { key: 'otherNamespaces', label: 'Other namespaces', fill: 'var(--border-strong)' },
  { key: 'idle', label: 'Idle room', fill: 'var(--track)' },
] as const;

const parts = computed(() =>
  PARTS.map((part) => ({ ...part, share: shareOf(props.totals[part.key], props.totals.nodes) ?? 0 })).filter(
    ({ share }) => share > 0,
  ),
);
</script>

<template>
  <div class="bar" aria-hidden="true">
    <span v-for="{ key, share, fill } in parts" :key="key" :style="{ flexGrow: share, background: fill }" />
  </div>
  <ul class="row small" aria-label="Shares of the nodes' cost">
    <li v-for="{ key, label, share, fill } in parts" :key="key" class="row">
      <span class="swatch" :style="{ background: fill }" />{{ label }} {{ formatPercent(share) }}
    </li>
  </ul>
</template>

<style scoped>
.bar {
  display: flex;
  gap: 1px;
  height: 12px;
  margin-top: 4px;
  overflow: hidden;
  border-radius: 3px;
}
ul {
  flex-wrap: wrap;
  gap: 4px 16px;
}
li {
  gap: 6px;
}
.swatch {
  width: 10px;
  height: 10px;
  border-radius: 2px;
}
</style>
