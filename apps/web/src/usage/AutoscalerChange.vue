<script setup lang="ts">
import type { WorkloadUsage } from '@bayplan/api/usage';
import { describeTargetChange } from '@bayplan/format';
import CopyBlock from '../ui/CopyBlock.vue';

/** `hasPatch` says that there is a plain patch too, whose changes the commands include. */
defineProps<{ change: NonNullable<WorkloadUsage['autoscalerChange']>; hasPatch: boolean }>();
</script>

<template>
  <div class="stack">
    <h3>{{ hasPatch ? 'Or apply it all' : 'Apply it' }}, together with the autoscaler's target</h3>
    <p v-for="(target, index) in change.targets" :key="index" class="wrap">
      {{ describeTargetChange(change.autoscaler, target) }}
    </p>
    <CopyBlock v-if="change.command" :text="change.command" label="the commands" />
    <p class="soft small wrap">{{ change.notes.join(' ') }}</p>
  </div>
</template>

<style scoped>
h3 {
  font-weight: 500;
}
</style>
