<script setup lang="ts">
import { GLYPHS, type Tone } from './glyphs';
import { useScale } from './scale';

const { size = 14 } = defineProps<{
  severity: Tone;
  size?: number;
  /** The text beside it says the same. */
  decorative?: boolean;
}>();
const scale = useScale();
</script>

<template>
  <svg
    class="glyph"
    :width="size * scale"
    :height="size * scale"
    viewBox="0 0 16 16"
    v-bind="decorative ? { 'aria-hidden': true } : { role: 'img', 'aria-label': severity }"
  >
    <path :d="GLYPHS[severity].shape" :fill="`var(${GLYPHS[severity].fill})`" />
    <path :d="GLYPHS[severity].mark" :stroke="GLYPHS[severity].ink" class="mark" />
  </svg>
</template>

<style scoped>
.glyph {
  flex: none;
}
.mark {
  fill: none;
  stroke-width: 1.7;
  stroke-linecap: round;
  stroke-linejoin: round;
}
</style>
