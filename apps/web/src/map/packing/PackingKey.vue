<script setup lang="ts">
import type { PackedNode, PackedPod } from '@bayplan/api/map';
import { computed } from 'vue';
import { resourceNoun } from '@bayplan/format';
import PartFill from '../../capacity/PartFill.vue';
import type { Sized } from '../../capacity/resources';
import SeverityGlyph from '../../ui/SeverityGlyph.vue';
import { isAnonymous } from '../../url/subject';
import { roomOn } from './blocks';
import { ROOM_LABELS, useOf } from './wording';

const props = defineProps<{ nodes: readonly PackedNode[]; resource: Sized }>();

const USES = { within: 'Used part', above: 'Uses more ↑', unknown: 'Use unknown', held: 'Placeholder' } as const;

// Only what is on show is explained.
const any = (test: (pod: PackedPod) => boolean) =>
  props.nodes.some(({ pods }) => pods.some((pod) => !isAnonymous(pod) && test(pod)));
const uses = computed(() =>
  Object.entries(USES).filter(([kind]) => any((pod) => useOf(pod, props.resource).kind === kind)),
);
const parts = computed(() => new Set(props.nodes.flatMap((node) => roomOn(node, props.resource.key)?.part ?? [])));
const risks = computed(() => (['warning', 'critical'] as const).filter((risk) => any((pod) => pod.risk === risk)));
</script>

<template>
  <ul class="map-legend row" aria-label="Legend">
    <li class="soft title">Area is {{ resourceNoun(resource.name) }} requested</li>
    <li v-for="[kind, label] in uses" :key="kind"><span class="swatch" :class="kind" />{{ label }}</li>
    <li v-if="any((pod) => pod.daemon)"><span class="swatch within daemon" />DaemonSet</li>
    <li v-if="nodes.some(({ others }) => others)"><span class="swatch others" />Other teams</li>
    <li v-for="part in [...parts].sort()" :key="part">
      <PartFill class="swatch" :part="part" />{{ ROOM_LABELS[part] }}
    </li>
    <li v-for="risk in risks" :key="risk">
      <SeverityGlyph :severity="risk" :size="12" decorative />{{ risk === 'critical' ? 'Critical' : 'Warning' }}
    </li>
    <slot />
  </ul>
</template>

<style scoped>
.swatch {
  --used: 45%;
  width: 18px;
  box-shadow: inset 0 0 0 1px var(--block-edge, transparent);
}
.others {
  background: var(--border-strong);
}
</style>
<style scoped src="./fills.css" />
