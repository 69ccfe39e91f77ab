<script setup lang="ts">
import type { FleetEntry } from '../data/fleet';
import { counted, formatCount, formatInstant, sentence } from '../format';
import UiTag from '../ui/UiTag.vue';
import { clusterPath } from '../url/links';

defineProps<{ entry: FleetEntry }>();
</script>

<template>
  <li v-if="entry.here" class="card stack">
    <div class="row">
      <h2 class="wrap">
        <RouterLink class="link" :to="clusterPath(entry.name, 'map')">{{ entry.name }}</RouterLink>
      </h2>
      <UiTag v-if="entry.cluster.state === 'stale'" class="push" tone="warning">Stale</UiTag>
      <UiTag v-else-if="entry.cluster.state === 'live'" class="push" tone="good">Live</UiTag>
      <UiTag v-else class="push">Syncing</UiTag>
    </div>
    <p v-if="entry.cluster.staleReason" class="wrap">
      Its API server cannot be read. {{ sentence(entry.cluster.staleReason) }}
    </p>
    <p v-else class="wrap">{{ entry.overview?.verdict.message ?? 'The cluster is being read.' }}</p>
    <p v-if="entry.overview" class="row counts">
      <UiTag v-if="entry.overview.severities.critical" tone="critical"
        >{{ formatCount(entry.overview.severities.critical) }} critical</UiTag
      >
      <UiTag v-if="entry.overview.severities.warning" tone="warning">{{
        counted(entry.overview.severities.warning, 'warning')
      }}</UiTag>
      <span class="faint small figure push"
        >{{ counted(entry.cluster.nodes, 'node') }} · {{ counted(entry.cluster.pods, 'pod') }}</span
      >
    </p>
  </li>
  <li v-else class="card stack">
    <div class="row">
      <h2 class="wrap">
        <a
          v-if="entry.url && entry.collector !== 'none'"
          class="link"
          :href="entry.url.replace(/\/+$/, '') + clusterPath(entry.name, 'map')"
          >{{ entry.name }}</a
        >
        <template v-else>{{ entry.name }}</template>
      </h2>
      <UiTag v-if="entry.collector === 'none'" class="push" tone="warning">Not collected</UiTag>
      <UiTag v-else class="push">Elsewhere</UiTag>
    </div>
    <p v-if="entry.collector === 'none'" class="soft">No Bayplan process holds this cluster now.</p>
    <p v-else class="soft wrap">Held by {{ entry.url ?? 'another process, which has no publicUrl to link to' }}.</p>
    <p v-if="entry.recordedThrough" class="faint small counts">
      Recorded through {{ formatInstant(entry.recordedThrough) }}
    </p>
  </li>
</template>

<style scoped>
li {
  padding: 16px;
}
h2 {
  font-size: var(--text-lg);
}
.counts {
  margin-top: auto;
}
</style>
