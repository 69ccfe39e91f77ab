<script setup lang="ts">
import type { Savings, UsageSummary } from '@bayplan/api/usage';
import { computed } from 'vue';
import { CPU, MEMORY } from '../capacity/resources';
import type { Resource } from '../data/resource';
import { counted, formatCount, formatPercent, shareOf } from '@bayplan/format';
import { describeRelease } from './tables';

/** Of the cluster, or of the namespaces that `narrowedTo` describes. */
const props = defineProps<{
  totals: UsageSummary['cluster'];
  savings: Resource<Savings>;
  narrowedTo?: string | undefined;
}>();

const freed = computed(() => {
  const { data, error } = props.savings;
  const which = props.narrowedTo ? `the recommendations in ${props.narrowedTo}` : 'all recommendations';
  const label = `Nodes ${data && data.nodesFreed < 0 ? 'needed' : 'freed'} by ${which}`;
  if (!data) return { label, figure: error ? 'Unknown' : '…', detail: error?.message ?? 'Placing the pods again' };
  if (data.workloads === 0)
    return { label, figure: props.totals.waste ? '0' : 'Unknown', detail: 'No change is recommended' };
  return { label, figure: formatCount(Math.abs(data.nodesFreed)), detail: describeRelease(data.released) };
});

const tiles = computed(() => {
  const { requested, waste, workloads, workloadsAtRisk } = props.totals;
  return [
    ...[CPU, MEMORY].map(({ key, label, format, formatRoom }) => ({
      label: `${label} requested, not used`,
      figure: waste ? formatRoom(waste[key]) : 'Unknown',
      detail: `${waste ? `${formatPercent(shareOf(waste[key], requested[key]))} of ` : ''}${format(requested[key])} requested`,
    })),
    {
      label: 'Workloads at risk',
      figure: waste || workloadsAtRisk > 0 ? formatCount(workloadsAtRisk) : 'Unknown',
      detail: `Of ${counted(workloads, 'workload')}`,
    },
    freed.value,
  ];
});
</script>

<template>
  <dl :aria-busy="savings.loading">
    <div v-for="{ label, figure, detail } in tiles" :key="label" class="card">
      <dt class="soft small">{{ label }}</dt>
      <dd class="headline figure">{{ figure }}</dd>
      <dd class="faint small wrap">{{ detail }}</dd>
    </div>
  </dl>
</template>

<style scoped>
dl {
  display: grid;
  grid-template-columns: repeat(4, minmax(0, 1fr));
  gap: 16px;
}
.card {
  padding: 12px 16px;
}
@media (width < 800px) {
  dl {
    grid-template-columns: repeat(2, minmax(0, 1fr));
    gap: 8px;
  }
}
</style>
