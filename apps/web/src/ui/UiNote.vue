<script setup lang="ts">
import type { Tone } from './glyphs';
import SeverityGlyph from './SeverityGlyph.vue';

/** A sentence with a glyph in its margin. */
defineProps<{ severity: Tone }>();
</script>

<template>
  <p class="note">
    <SeverityGlyph :severity="severity" />
    <span class="wrap"><slot /></span>
  </p>
</template>

<style scoped>
.note {
  display: flex;
  gap: 8px;
}
svg {
  height: 1lh;
}
</style>
