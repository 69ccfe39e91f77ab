<script setup lang="ts">
import type { ReceiverHealth } from '@bayplan/api/alerts';
import { useCluster } from '../data/cluster';
import { formatInstant } from '../local-time';
import { capitalised, counted, formatCount, sentence } from '@bayplan/format';
import StateMessage from '../ui/StateMessage.vue';
import UiNote from '../ui/UiNote.vue';
import UiTag from '../ui/UiTag.vue';

defineProps<{ receivers: readonly ReceiverHealth[] }>();
const cluster = useCluster();

const STATES = {
  unused: { label: 'Not used yet', tone: undefined },
  healthy: { label: 'Healthy', tone: 'good' },
  failing: { label: 'Failing', tone: 'critical' },
} as const;
</script>

<template>
  <StateMessage v-if="receivers.length === 0" state="empty" title="No receivers">
    <template v-if="cluster.status.origin === 'demo'">The demo never notifies one.</template>
    <template v-else>Nobody is told of alerts.</template>
    Slack, webhooks and Alertmanager are set up in the configuration file, and <code>bayplan alerts test</code> tries
    them.
  </StateMessage>
  <ul v-else class="card padded divided" aria-label="Receivers">
    <li
      v-for="{ name, type, minSeverity, state, queued, failed, lastDeliveredAt, error, digest } in receivers"
      :key="name"
      class="wrap"
    >
      <p class="row">
        <strong class="truncate">{{ name }}</strong>
        <UiTag :tone="STATES[state].tone">{{ STATES[state].label }}</UiTag>
        <span class="push faint small"
          >{{ capitalised(type) }}, {{ minSeverity }}{{ minSeverity === 'critical' ? ' only' : ' and worse' }}</span
        >
      </p>
      <p v-if="error">
        {{ sentence(error) }}
        <span class="soft">When it takes messages again, it is told of all that still fires.</span>
      </p>
      <p class="soft small">
        {{ lastDeliveredAt ? `Last delivery at ${formatInstant(lastDeliveredAt)}` : 'Nothing delivered yet' }} ·
        {{ counted(queued, 'message') }} queued · {{ formatCount(failed) }} never delivered
      </p>
      <p v-if="digest" class="soft small">
        {{ digest.lastSentAt ? `Last digest at ${formatInstant(digest.lastSentAt)}` : 'No digest sent yet' }}
        {{ digest.dueAt && `· Next due at ${formatInstant(digest.dueAt)}` }}
      </p>
      <UiNote v-if="digest?.error" severity="warning">The digest has not been taken: {{ digest.error }}</UiNote>
    </li>
  </ul>
</template>

<style scoped>
strong {
  font-weight: 560;
}
</style>
