<script setup lang="ts" generic="T extends string">
import { computed } from 'vue';
import UiIcon from './UiIcon.vue';

const props = defineProps<{
  label: string;
  options: readonly { value: T; label: string }[];
  hideLabel?: boolean;
}>();
const model = defineModel<T>({ required: true });
const shown = computed(() => props.options.find(({ value }) => value === model.value)?.label ?? model.value);
</script>

<template>
  <span class="select field">
    <span v-if="!hideLabel" class="faint" aria-hidden="true">{{ label }}</span>
    <span class="truncate keep-end value" aria-hidden="true"
      ><bdi>{{ shown }}</bdi></span
    >
    <UiIcon name="down" :size="12" class="faint" />
    <select v-model="model" :aria-label="label">
      <option v-for="option in options" :key="option.value" :value="option.value">{{ option.label }}</option>
    </select>
  </span>
</template>

<style scoped>
/* The browser's own control lies unseen on top, so that the box is as wide as its value and not its longest option. */
.select {
  position: relative;
  display: inline-flex;
  align-items: center;
  gap: 6px;
  white-space: nowrap;
}
.value {
  max-width: 200px;
  font-weight: 500;
}
select {
  position: absolute;
  inset: 0;
  width: 100%;
  background: var(--raised);
  opacity: 0;
  cursor: pointer;
}
.select:has(:focus-visible) {
  outline: 2px solid var(--accent);
  outline-offset: -1px;
}
</style>
