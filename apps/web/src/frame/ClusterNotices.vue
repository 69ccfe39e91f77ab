<script setup lang="ts">
import { computed } from 'vue';
import FailingReceivers from '../alerts/FailingReceivers.vue';
import { useCluster } from '../data/cluster';
import { useConfigStatus } from '../data/config-status';
import { doubt, doubtOfCluster, type Doubt } from '../data/freshness';
import { counted } from '@bayplan/format';
import SeverityGlyph from '../ui/SeverityGlyph.vue';
import ConfigNotice from './ConfigNotice.vue';
import DoubtNotice from './DoubtNotice.vue';
import WhoseView from './WhoseView.vue';

const props = defineProps<{
  /** The cluster has never been read, which the page itself says. */
  unread: boolean;
  /** Why there is no verdict. */
  failure: string | undefined;
}>();
const cluster = useCluster();
const config = useConfigStatus();
cluster.onNews((topics) => topics.includes('config') && config.invalidate());

const outage = computed((): Doubt | undefined => {
  if (props.unread && doubt.value?.kind !== 'offline') return undefined;
  if (doubt.value && doubt.value.kind !== 'checking') return doubt.value;
  if (props.failure) return { kind: 'behind', title: 'The verdict cannot be loaded.', reason: props.failure };
  // The past on show is not in doubt, but its reader should know of the present.
  const present = doubtOfCluster(cluster.status);
  return present?.kind === 'stale' ? { ...present, asOf: null } : undefined;
});

const limits = computed(() => {
  const { origin, unreadKinds, warnings } = cluster.status;
  const lack = origin === 'file' ? 'is not in the file' : 'Bayplan may not read';
  const unread = `Some findings are left out, since they depend on what ${lack}: ${unreadKinds.join(', ')}.`;
  return unreadKinds.length > 0 ? [unread, ...warnings] : warnings;
});
</script>

<template>
  <DoubtNotice :doubt="outage" />
  <p v-if="cluster.status.missingPods" class="row notice partial" role="alert">
    <SeverityGlyph severity="warning" decorative />
    <span class="wrap">{{ cluster.status.missingPods }}</span>
  </p>
  <FailingReceivers />
  <ConfigNotice :status="config.data" />
  <WhoseView />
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
.partial {
  background: var(--warning-tint);
  color: var(--warning);
}
.row {
  gap: 11px;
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
