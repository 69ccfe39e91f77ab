<script setup lang="ts">
import { useClipboard } from '@vueuse/core';
import UiButton from './UiButton.vue';

const { label = 'command' } = defineProps<{ text: string; label?: string }>();
// The Clipboard API is missing on plain HTTP.
const { copy, copied } = useClipboard({ legacy: true });
</script>

<template>
  <div class="copy">
    <pre tabindex="0">{{ text }}</pre>
    <UiButton variant="ghost" :icon="copied ? 'check' : 'copy'" :label="`Copy ${label}`" @click="copy(text)" />
    <span class="visually-hidden" role="status">{{ copied ? 'Copied' : '' }}</span>
  </div>
</template>

<style scoped>
.copy {
  position: relative;
  display: flex;
  align-items: flex-start;
  min-width: 0;
  padding: 4px;
  border: var(--hairline);
  border-radius: var(--radius);
  background: var(--canvas);
}
pre {
  flex: 1;
  max-height: 160px;
  padding: 4px;
  overflow-y: auto;
  overflow-wrap: anywhere;
  white-space: pre-wrap;
}
</style>
