<script setup lang="ts">
import UiButton from '../ui/UiButton.vue';
import { useLinks, useSelection } from '../url/links';
import type { Subject } from '../url/subject';

/** The frame of a summary: what is selected, the way back, and the way on to its page. */
defineProps<{ subject: Subject; kicker: string; title: string; action: string }>();
const [links, selection] = [useLinks(), useSelection()];
</script>

<template>
  <section class="panel" aria-label="Inspector">
    <header class="row">
      <div class="wrap">
        <p class="faint small">{{ kicker }}</p>
        <h2>{{ title }}</h2>
      </div>
      <UiButton class="push" variant="ghost" icon="close" label="Close the inspector" @click="selection = undefined" />
    </header>
    <div class="body stack" tabindex="0"><slot /></div>
    <footer class="row">
      <UiButton :to="links.page(subject)">{{ action }}</UiButton>
      <slot name="actions" />
    </footer>
  </section>
</template>

<style scoped>
.panel {
  display: flex;
  flex: 1;
  flex-direction: column;
  min-height: 0;
}
header {
  align-items: flex-start;
  padding: 12px 8px 8px 16px;
}
h2 {
  font-size: var(--text-lg);
  line-height: 1.3;
}
.body {
  position: relative;
  flex: 1;
  gap: 16px;
  padding: 4px 16px 16px;
  overflow-y: auto;
}
footer {
  padding: 8px 16px;
  border-top: var(--hairline);
}
</style>
