<script setup lang="ts">
import type { Progress } from '@bayplan/common';
import { formatHowFar } from '@bayplan/format';
import UiMeter from './UiMeter.vue';

/** It has a bar only where the total is known. */
defineProps<{ progress: Progress }>();
</script>

<template>
  <!-- A screen reader would otherwise read out every count. -->
  <span class="progress" aria-live="off" data-testid="progress">
    <span>{{ [progress.doing, formatHowFar(progress)].filter(Boolean).join(': ') }}</span>
    <UiMeter v-if="progress.total" :label="progress.doing" :share="(progress.done ?? 0) / progress.total" />
  </span>
</template>

<style scoped>
.progress {
  display: grid;
  gap: 6px;
  font-variant-numeric: tabular-nums;
}
</style>
