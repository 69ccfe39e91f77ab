<script setup lang="ts">
import type { Plan } from '@bayplan/api/plan';
import { computed } from 'vue';
import { saveFile } from '../ui/save-file';
import UiButton from '../ui/UiButton.vue';

const props = defineProps<{ plan: Plan }>();
const hasPatches = computed(() => props.plan.steps.some(({ yaml }) => yaml));
</script>

<template>
  <div class="row">
    <UiButton icon="download" @click="saveFile('plan.sh', 'text/x-shellscript', plan.script)">Script</UiButton>
    <UiButton v-if="hasPatches" icon="download" @click="saveFile('plan.yaml', 'application/yaml', plan.patches)"
      >Patches</UiButton
    >
  </div>
</template>
