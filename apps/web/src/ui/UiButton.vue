<script setup lang="ts">
import { RouterLink, type RouteLocationRaw } from 'vue-router';
import type { IconName } from './icons';
import UiIcon from './UiIcon.vue';

const { variant = 'plain' } = defineProps<{
  variant?: 'plain' | 'primary' | 'ghost';
  icon?: IconName;
  /** Names a button that shows only an icon. */
  label?: string;
  /** Makes it a link. */
  to?: RouteLocationRaw;
  /** Makes it a link that leaves the dashboard. */
  href?: string;
}>();
</script>

<template>
  <component
    :is="to ? RouterLink : href ? 'a' : 'button'"
    v-bind="to ? { to } : href ? { href } : { type: 'button' }"
    class="button"
    :class="[variant, { square: !$slots.default }]"
    :aria-label="label"
    :title="label"
  >
    <UiIcon v-if="icon" :name="icon" :size="14" />
    <slot />
  </component>
</template>

<style scoped>
.button {
  display: inline-flex;
  flex: none;
  align-items: center;
  justify-content: center;
  gap: 6px;
  height: var(--control);
  padding: 0 10px;
  border: 1px solid transparent;
  border-radius: var(--radius);
  font-weight: 500;
  white-space: nowrap;
}
.square {
  width: var(--control);
  padding: 0;
}
.plain {
  border-color: var(--border);
  background: var(--raised);
}
.ghost {
  color: var(--text-soft);
}
.plain:hover,
.ghost:hover {
  background: var(--hover);
  color: var(--text);
}
.button[aria-pressed='true'] {
  background: var(--accent-tint);
  color: var(--accent);
}
.primary {
  background: var(--accent);
  color: var(--on-accent);
}
.primary:hover {
  filter: brightness(1.1);
}
.primary:focus-visible {
  outline-offset: 1px;
}
.button:disabled {
  opacity: 0.45;
  pointer-events: none;
}
</style>
