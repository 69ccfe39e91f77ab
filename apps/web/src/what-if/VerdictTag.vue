<script setup lang="ts">
import type { Simulation } from '@bayplan/api/simulation';
import UiTag from '../ui/UiTag.vue';
import { VERDICTS } from './outcomes';

defineProps<{ verdict: Simulation['verdict'] }>();
</script>

<template>
  <UiTag :tone="VERDICTS[verdict].tone">{{ VERDICTS[verdict].label }}</UiTag>
</template>
