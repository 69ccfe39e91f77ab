<script setup lang="ts">
import { onBeforeUnmount, onMounted, useTemplateRef } from 'vue';

/** Modal for as long as it is mounted. The browser traps the focus, and gives it back. */
defineProps<{ label: string }>();
const emit = defineEmits<{ close: [] }>();
const dialog = useTemplateRef('dialog');

onMounted(() => dialog.value?.showModal());
// Only a dialog that is closed gives the focus back.
onBeforeUnmount(() => dialog.value?.close());
</script>

<template>
  <dialog ref="dialog" :aria-label="label" @close="emit('close')" @click.self="dialog?.close()" @keydown.stop>
    <slot />
  </dialog>
</template>

<style scoped>
dialog {
  width: min(600px, 100vw - 24px);
  max-width: none;
  max-height: 84vh;
  margin: 12vh auto auto;
  padding: 0;
  border: 1px solid var(--border-strong);
  border-radius: var(--radius-lg);
  background: var(--raised);
  box-shadow: var(--shadow);
  color: inherit;
}
dialog::backdrop {
  background: #08090c66;
}
</style>
