<script setup lang="ts">
import { computed } from 'vue';
import { formatCount } from '@bayplan/format';
import { useCluster } from '../data/cluster';
import UiMeter from '../ui/UiMeter.vue';
import UiNote from '../ui/UiNote.vue';

const cluster = useCluster();
const progress = computed(() => cluster.status.prometheus);
</script>

<template>
  <div v-if="progress && (progress.fault || progress.hoursWanted - progress.hoursRead > 1)" class="stack" role="status">
    <div class="row">
      <UiNote severity="info">
        Reading past usage from Prometheus, newest first: {{ formatCount(progress.hoursRead) }} of
        {{ formatCount(progress.hoursWanted) }} hours.
      </UiNote>
      <UiMeter label="Read from Prometheus" :share="progress.hoursRead / Math.max(1, progress.hoursWanted)" />
    </div>
    <UiNote v-if="progress.fault" severity="warning">{{ progress.fault }} Bayplan will try again.</UiNote>
  </div>
  <UiNote
    v-else-if="progress && progress.hoursEmpty > 0 && progress.hoursEmpty === progress.hoursRead"
    severity="warning"
  >
    Prometheus has no usage of this cluster. <code>bayplan doctor</code> names the series that it lacks.
  </UiNote>
</template>

<style scoped>
.meter {
  flex: 0 1 200px;
}
</style>
