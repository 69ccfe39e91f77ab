<script setup lang="ts">
/** A titled part of a page or of the inspector. Add the class `card` to box it. */
defineProps<{ title: string }>();
</script>

<template>
  <section class="stack">
    <header class="row">
      <h2>{{ title }}</h2>
      <div v-if="$slots.actions" class="row push"><slot name="actions" /></div>
    </header>
    <slot />
  </section>
</template>

<style scoped>
section.card {
  gap: 12px;
  padding: 16px;
}
section:not(.card) > header > h2 {
  color: var(--text-faint);
  font-size: var(--text-sm);
  font-weight: 500;
}
</style>
