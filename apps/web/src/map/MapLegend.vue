<script setup lang="ts">
import { computed } from 'vue';
import { formatCpuRoom } from '@bayplan/format';
import SeverityGlyph from '../ui/SeverityGlyph.vue';
import UiIcon from '../ui/UiIcon.vue';
import type { Colouring } from './colouring';
import type { Detail } from './detail';
import { arrivalsAt, isClosed, isDown, type MapNode } from './model';

const props = defineProps<{
  colouring: Colouring;
  nodes: readonly MapNode[];
  detail: Detail;
  hasDots: boolean;
  /** What its figures rest on. */
  usage?: string;
  /** The workload whose pods the selection picks out. */
  pickedOut?: string;
}>();

const showsCards = computed(() => props.detail === 'card');

// Only what is on the map is explained.
const any = (test: (node: MapNode) => boolean) => props.nodes.some(test);
const categories = computed(() => {
  const present = new Set(props.nodes.map((node) => props.colouring.swatchOf(node)));
  return props.colouring.categories.filter((swatch) => present.has(swatch));
});
const sizes = computed(() => {
  const cpus = new Set(props.nodes.flatMap((node) => (node.class === 'virtual' ? [] : node.allocatable.cpuMillis)));
  return cpus.size > 1 && `${formatCpuRoom(Math.min(...cpus))} to ${formatCpuRoom(Math.max(...cpus))}`;
});
const outlined = computed(() => {
  const [added, arrive] = [any(({ change }) => change === 'added'), any((node) => arrivalsAt(node) > 0)];
  return [arrive && 'Pods arrive', added && 'Added node'].filter(Boolean).join(' · ');
});
const risks = computed(() =>
  (['warning', 'critical'] as const).filter(
    (risk) => any((node) => node.risk === risk) && !categories.value.some(({ glyph }) => glyph === risk),
  ),
);
</script>

<template>
  <ul class="map-legend row" aria-label="Legend">
    <li class="soft title">{{ colouring.title }}</li>
    <li v-if="colouring.scale">
      0
      <span class="scale">
        <span
          v-for="{ label, colour } in colouring.scale"
          :key="label"
          :title="label"
          :style="{ background: `var(${colour})` }"
        />
      </span>
      100%
    </li>
    <li v-for="{ label, colour, glyph } in categories" :key="label">
      <SeverityGlyph v-if="glyph" :severity="glyph" :size="12" decorative />
      <span v-else class="swatch" :style="colour && { background: `var(${colour})` }" />{{ label }}
    </li>
    <li v-if="sizes && !showsCards">
      <span class="sizes"><span /><span /></span>{{ sizes }}
    </li>
    <li v-if="any((node) => node.spot)">
      <span v-if="detail === 'cell'" class="round" /><UiIcon v-else name="bolt" :size="12" class="bolt" />Spot
    </li>
    <li v-if="hasDots"><span class="dot" />Pod</li>
    <li v-for="risk in risks" :key="risk">
      <SeverityGlyph :severity="risk" :size="12" decorative />{{ risk === 'critical' ? 'Critical' : 'Warning' }}
    </li>
    <li v-if="any(isClosed)"><UiIcon name="pause" :size="12" />Cordoned</li>
    <li v-if="any(isDown)"><UiIcon name="close" :size="12" class="down" />Down</li>
    <li v-if="outlined"><span class="swatch ghost" />{{ outlined }}</li>
    <li v-if="showsCards"><span class="bar" />Requested</li>
    <li v-if="showsCards && any((node) => node.used !== null)"><span class="tick" />Used</li>
    <li v-if="pickedOut" class="wrap">Counting only the pods of {{ pickedOut }}</li>
    <li v-if="usage">{{ usage }}</li>
  </ul>
</template>

<style scoped>
.scale {
  display: flex;
  gap: 1px;
}
.scale span {
  width: 18px;
  height: 10px;
  border-radius: 2px;
}
.swatch {
  background: repeating-linear-gradient(135deg, var(--text-faint) 0 1px, var(--hover) 1px 3px);
}
.ghost {
  border: 1.5px dashed var(--accent);
  background: none;
}
.dot {
  width: 6px;
  height: 6px;
  border-radius: 50%;
  background: var(--series-6);
}
.sizes {
  display: flex;
  align-items: flex-end;
  gap: 2px;
}
.sizes span,
.round {
  width: 10px;
  height: 10px;
  background: var(--scale-2);
}
.sizes span:first-child {
  width: 6px;
  height: 6px;
}
.round {
  border-radius: 50%;
}
svg.bolt {
  fill: currentcolor;
  stroke: none;
}
.down {
  color: var(--critical-fill);
}
.bar {
  width: 14px;
  height: 6px;
  border-radius: 3px;
  background: var(--scale-3);
}
.tick {
  width: 2px;
  height: 10px;
  background: var(--text);
}
</style>
