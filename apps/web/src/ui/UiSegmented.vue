<script setup lang="ts" generic="T extends string">
import type { IconName } from './icons';
import UiIcon from './UiIcon.vue';

/** An option with an icon shows only that. */
defineProps<{ label: string; options: readonly { value: T; label: string; icon?: IconName }[] }>();
const model = defineModel<T>({ required: true });
</script>

<template>
  <div class="segmented" role="group" :aria-label="label">
    <button
      v-for="option in options"
      :key="option.value"
      type="button"
      :aria-pressed="option.value === model"
      :aria-label="option.icon && option.label"
      :title="option.icon && option.label"
      @click="model = option.value"
    >
      <UiIcon v-if="option.icon" :name="option.icon" :size="14" />
      <template v-else>{{ option.label }}</template>
    </button>
  </div>
</template>

<style scoped>
.segmented {
  display: inline-flex;
  flex: none;
  height: var(--control);
  border-radius: var(--radius);
  background: var(--hover);
}
button {
  display: flex;
  align-items: center;
  padding: 0 8px;
  border: 1px solid transparent;
  border-radius: var(--radius);
  color: var(--text-faint);
  font-weight: 500;
  white-space: nowrap;
}
button:hover {
  color: var(--text);
}
button[aria-pressed='true'] {
  border-color: var(--border-strong);
  background: var(--raised);
  color: var(--text);
}
</style>
