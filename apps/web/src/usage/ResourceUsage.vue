<script setup lang="ts">
import type { ResourceUsage, WorkloadUsageDetail } from '@bayplan/api/usage';
import { computed } from 'vue';
import type { Sized } from '../capacity/resources';
import type { Series } from '../chart/plot';
import TimeChart from '../chart/TimeChart.vue';
import { HOUR_MS } from '@bayplan/common';
import { capitalised, explainAdvice } from '@bayplan/format';
import UiTag from '../ui/UiTag.vue';
import { changeOf } from './tables';

type Hour = WorkloadUsageDetail['series'][number];

const props = defineProps<{
  resource: Sized;
  usage: ResourceUsage;
  hours: readonly Hour[];
  /** What the pod sets for all its containers together. */
  podLevel: { request?: number; limit?: number };
}>();

const change = computed(() => changeOf(props.usage));
const series = computed((): Series<Hour>[] => {
  const level = (label: string, colour: string, amount: number | null) =>
    amount === null ? [] : [{ label, colour, dashed: true, value: () => amount }];
  return [
    { label: 'Median', colour: '--series-1', filled: true, value: (hour) => hour[props.resource.key].p50 },
    { label: 'Peak', colour: '--series-2', value: (hour) => hour[props.resource.key].peak },
    ...level('Request', '--text-soft', props.usage.request),
    ...level('Recommended', '--series-3', change.value?.request ?? null),
  ];
});
const figures = computed(() => {
  const { request, limit, p95, peak } = props.usage;
  const text = (amount: number | null, none: string) => (amount === null ? none : props.resource.format(amount));
  const settings = (name: string, own: number | null, ofPod?: number) => ({
    ...((own !== null || !ofPod) && { [capitalised(name)]: text(own, 'None') }),
    ...(ofPod ? { [`Pod's ${name}`]: props.resource.format(ofPod) } : {}),
  });
  return {
    ...settings('request', request, props.podLevel.request),
    ...settings('limit', limit, props.podLevel.limit),
    p95: text(p95, 'Unknown'),
    Peak: text(peak, 'Unknown'),
  };
});
</script>

<template>
  <div class="stack">
    <TimeChart
      v-if="hours.length > 0"
      :label="`${resource.label} of one replica, by the hour`"
      :points="hours"
      :series="series"
      :unit="resource.unit"
      :step-ms="HOUR_MS"
      :height="140"
    />
    <p v-else class="small title">{{ resource.label }} of one replica</p>
    <dl>
      <div v-for="(text, name) in figures" :key="name">
        <dt class="faint small">{{ name }}</dt>
        <dd class="figure">{{ text }}</dd>
      </div>
    </dl>
    <p class="soft small wrap">
      <UiTag v-if="change" tone="accent">
        Request {{ resource.format(change.request)
        }}{{ change.limit === null ? '' : `, limit ${resource.format(change.limit)}`
        }}{{ usage.withTarget ? ', with a new target' : '' }}
      </UiTag>
      <UiTag v-else-if="usage.recommendation.outcome === 'keep'" tone="good">Keep</UiTag>
      <UiTag v-else>No recommendation</UiTag>
      {{ explainAdvice(resource.name, usage) }}
    </p>
  </div>
</template>

<style scoped>
.title,
dd {
  font-weight: 500;
}
dl {
  display: grid;
  grid-template-columns: repeat(4, 1fr);
  gap: 8px;
  padding: 6px 0;
  border-block: var(--hairline);
}
</style>
