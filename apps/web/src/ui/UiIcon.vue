<script setup lang="ts">
import { ICONS, type IconName } from './icons';
import { useScale } from './scale';

const { size = 16 } = defineProps<{ name: IconName; size?: number }>();
const scale = useScale();
</script>

<template>
  <svg class="icon" :width="size * scale" :height="size * scale" viewBox="0 0 16 16" aria-hidden="true">
    <path :d="ICONS[name]" />
  </svg>
</template>

<style scoped>
.icon {
  flex: none;
  fill: none;
  stroke: currentcolor;
  stroke-width: 1.4;
  stroke-linecap: round;
  stroke-linejoin: round;
}
</style>
