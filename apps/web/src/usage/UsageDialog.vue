<script setup lang="ts">
import type { WorkloadUsage } from '@bayplan/api/usage';
import { computed } from 'vue';
import UiButton from '../ui/UiButton.vue';
import UiDialog from '../ui/UiDialog.vue';
import { useLinks } from '../url/links';
import { workloadSubject } from '../url/subject';
import { buildStep, formatTarget, whatIfLink } from '../what-if/steps';
import WorkloadUsagePanel from './WorkloadUsagePanel.vue';

const props = defineProps<{ workload: WorkloadUsage; period: string }>();
defineEmits<{ close: [] }>();
const links = useLinks();
const patch = computed(
  () => props.workload.patch && buildStep('patch', formatTarget(props.workload), props.workload.patch.body),
);
</script>

<template>
  <UiDialog class="usage-dialog" :label="`Usage of ${workload.name}`" @close="$emit('close')">
    <header class="row">
      <div class="wrap title">
        <p class="faint small">{{ workload.kind }} in {{ workload.namespace }}</p>
        <h2>{{ workload.name }}</h2>
      </div>
      <UiButton variant="ghost" icon="close" label="Close" @click="$emit('close')" />
    </header>
    <div class="body" tabindex="0"><WorkloadUsagePanel :workload="workload" :period="period" /></div>
    <footer class="row">
      <UiButton :to="links.page(workloadSubject(workload))">Open workload</UiButton>
      <UiButton v-if="patch && typeof patch !== 'string'" icon="branch" :to="whatIfLink(links, patch)"
        >What if I patch it</UiButton
      >
    </footer>
  </UiDialog>
</template>

<style scoped>
dialog.usage-dialog[open] {
  display: flex;
  flex-direction: column;
  width: min(960px, 100vw - 24px);
  max-height: 88vh;
  margin-top: 6vh;
}
header {
  align-items: flex-start;
  padding: 12px 8px 8px 16px;
}
.title {
  flex: 1;
}
h2 {
  font-size: var(--text-lg);
}
.body {
  position: relative;
  padding: 4px 16px 16px;
  overflow-y: auto;
}
footer {
  justify-content: flex-end;
  padding: 8px 16px;
  border-top: var(--hairline);
}
</style>
