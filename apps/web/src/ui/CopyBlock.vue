<script setup lang="ts">
import { useClipboard } from '@vueuse/core';
import { computed } from 'vue';
import UiButton from './UiButton.vue';

const { text, label = 'command' } = defineProps<{ text: string; label?: string }>();
// A browser would break `--wait` after its dashes. Only a word as long as a patch has to be broken.
const pieces = computed(() => text.split(/(?<=^|\s)(\S{1,32})(?=\s|$)/));
// The Clipboard API is missing on plain HTTP.
const { copy, copied } = useClipboard({ legacy: true });
</script>

<template>
  <div class="copy">
    <pre
      tabindex="0"
    ><span v-for="(piece, index) in pieces" :key="index" :class="{ word: index % 2 }">{{ piece }}</span></pre>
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
.word {
  white-space: nowrap;
}
</style>
