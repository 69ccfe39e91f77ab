<script setup lang="ts">
import UiButton from './UiButton.vue';
import UiNote from './UiNote.vue';

/** Says what a long answer leaves out, and offers the rest. */
defineEmits<{ all: [] }>();
</script>

<template>
  <div class="row cut">
    <UiNote severity="info"><slot /></UiNote>
    <UiButton @click="$emit('all')">Load all</UiButton>
  </div>
</template>

<style scoped>
.cut > :last-child {
  flex: none;
}
</style>
