<script setup lang="ts">
import type { Inspection } from './inspection';
import FindingPanel from './FindingPanel.vue';
import NodePanel from './NodePanel.vue';
import PodPanel from './PodPanel.vue';
import WorkloadPanel from './WorkloadPanel.vue';

defineProps<{ inspection: Inspection }>();
</script>

<template>
  <NodePanel v-if="inspection.subject?.type === 'node'" :name="inspection.subject.name" />
  <PodPanel v-else-if="inspection.subject?.type === 'pod'" :subject="inspection.subject" :inspection="inspection" />
  <WorkloadPanel v-else-if="inspection.subject?.type === 'workload'" :subject="inspection.subject" />
  <FindingPanel v-else-if="inspection.subject" :id="inspection.subject.id" :finding="inspection.finding" />
</template>
