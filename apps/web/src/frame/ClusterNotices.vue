<script setup lang="ts">
import type { Gap } from '@bayplan/api/history';
import { computed } from 'vue';
import { useCluster } from '../data/cluster';
import { counted, formatInstant, sentence } from '../format';
import SeverityGlyph from '../ui/SeverityGlyph.vue';

const props = defineProps<{
  /** The one that the instant on show falls in. */
  gap: Gap | undefined;
  /** Why the verdict could not be loaded. Pages keep their data meanwhile, and would pass for current. */
  failure: string | undefined;
}>();
const cluster = useCluster();

const outage = computed(() => {
  const { state, staleReason, lastContactAt, origin } = cluster.status;
  const shown =
    lastContactAt && origin !== 'file' && !cluster.at
      ? `This is the cluster as of ${formatInstant(lastContactAt)}.`
      : '';
  if (!cluster.connected) return { title: 'The connection to Bayplan is lost. Reconnecting.', detail: shown };
  if (props.failure) return { title: 'What is on show may be out of date.', detail: props.failure };
  if (props.gap) {
    const detail = `This is the cluster as last seen, at ${formatInstant(props.gap.from)}. ${sentence(props.gap.reason)}`;
    return { title: 'This instant was not observed.', detail };
  }
  if (state !== 'stale' || !lastContactAt) return undefined;
  return { title: 'Bayplan has lost the cluster, and keeps trying.', detail: `${shown} ${sentence(staleReason)}` };
});

const limits = computed(() => {
  const { origin, unreadKinds, warnings } = cluster.status;
  const lack = origin === 'file' ? 'is not in the file' : 'Bayplan may not read';
  const unread = `Some findings are left out, since they depend on what ${lack}: ${unreadKinds.join(', ')}.`;
  return unreadKinds.length > 0 ? [unread, ...warnings] : warnings;
});
</script>

<template>
  <p v-if="outage" class="notice outage row" role="alert">
    <SeverityGlyph severity="warning" decorative />
    <span class="wrap">
      <strong>{{ outage.title }}</strong> {{ outage.detail }}
    </span>
  </p>
  <details v-if="limits.length > 0" class="notice small soft">
    <summary class="row">
      <SeverityGlyph severity="info" decorative />
      <span class="truncate">{{ limits[0] }}</span>
      <span v-if="limits.length > 1" class="link more">{{ counted(limits.length - 1, 'more note') }}</span>
    </summary>
    <ul v-if="limits.length > 1" class="stack">
      <li v-for="limit in limits.slice(1)" :key="limit" class="wrap">{{ limit }}</li>
    </ul>
  </details>
</template>

<style scoped>
.notice {
  padding: 5px 16px 5px 19px;
  border-bottom: var(--hairline);
}
.row {
  gap: 11px;
}
.outage {
  background: var(--warning-tint);
  color: var(--warning);
}
strong {
  font-weight: 600;
}
summary {
  cursor: pointer;
}
[open] .truncate {
  overflow-wrap: anywhere;
  white-space: normal;
}
.more {
  flex: none;
}
ul {
  padding: 8px 0 4px 25px;
}
</style>
