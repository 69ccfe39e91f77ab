<script setup lang="ts">
import { CPU, MEMORY } from '../capacity/resources';
import { useApi } from '../data/use-api';
import { SECOND_MS } from '@bayplan/common';
import { counted, formatDuration } from '@bayplan/format';
import CopyBlock from '../ui/CopyBlock.vue';
import ResourceView from '../ui/ResourceView.vue';
import UiNote from '../ui/UiNote.vue';
import UiTag from '../ui/UiTag.vue';
import type { WorkloadName } from '../url/subject';
import AutoscalerChange from './AutoscalerChange.vue';
import ResourceUsage from './ResourceUsage.vue';

/** Each container's usage against its requests, with what is recommended and the patch that applies it. */
const props = defineProps<{
  workload: WorkloadName;
  /** Such as 7d. */
  period?: string;
}>();
const usage = useApi(
  'workloads/{namespace}/{kind}/{name}/usage',
  () => {
    const { namespace, kind, name } = props.workload;
    return { namespace, kind, name, period: props.period };
  },
  { topics: ['usage', 'objects'], intervalMs: 30_000 },
);
</script>

<template>
  <ResourceView v-slot="{ data }" :resource="usage" what="its usage">
    <div class="stack panel">
      <UiNote v-for="risk in data.risks" :key="risk.message" severity="warning">{{ risk.message }}</UiNote>
      <div v-for="container in data.containers" :key="container.name" class="stack">
        <h3 class="row">
          <span class="truncate"><span class="faint">Container</span> {{ container.name }}</span>
          <UiTag v-if="container.oomKills > 0" tone="warning">{{ counted(container.oomKills, 'OOM kill') }}</UiTag>
          <UiTag v-if="container.throttling?.seconds"
            >Throttled for {{ formatDuration(container.throttling.seconds * SECOND_MS) }}</UiTag
          >
          <span v-if="container.data" class="faint small">{{ container.data.note }}</span>
        </h3>
        <div class="charts">
          <ResourceUsage
            v-for="resource in [CPU, MEMORY]"
            :key="resource.name"
            :resource="resource"
            :usage="container[resource.key]"
            :pod-level="{ request: data.podLevelRequests?.[resource.key], limit: data.podLevelLimits?.[resource.key] }"
            :hours="data.series.filter((hour) => hour.container === container.name)"
          />
        </div>
      </div>
      <UiNote v-if="data.caveat" severity="info">{{ data.caveat }}</UiNote>
      <div v-if="data.patch" class="stack">
        <h3>{{ data.autoscalerChange ? 'Apply what leaves the autoscaler alone' : 'Apply what is recommended' }}</h3>
        <CopyBlock :text="data.patch.command" label="the patch command" />
      </div>
      <p v-if="data.notes.length > 0" class="soft small wrap">{{ data.notes.join(' ') }}</p>
      <AutoscalerChange v-if="data.autoscalerChange" :change="data.autoscalerChange" :has-patch="data.patch !== null" />
      <p class="faint small wrap">{{ data.usageBasis.note }}</p>
    </div>
  </ResourceView>
</template>

<style scoped>
.panel {
  gap: 16px;
}
h3 {
  flex-wrap: wrap;
  font-weight: 500;
}
</style>
