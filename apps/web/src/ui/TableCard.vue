<script setup lang="ts">
/** A card whose DataTable runs from edge to edge, and scrolls beyond ten rows. */
defineProps<{ title: string }>();
</script>

<template>
  <section class="card table-card">
    <header class="row">
      <h2>{{ title }}</h2>
      <div v-if="$slots.actions" class="row push actions"><slot name="actions" /></div>
      <div v-if="$slots.summary" class="stack soft summary"><slot name="summary" /></div>
    </header>
    <slot />
  </section>
</template>

<style scoped>
.table-card {
  display: flex;
  flex-direction: column;
  min-width: 0;
  overflow: hidden;
}
header {
  min-height: 52px;
  padding: 12px 14px;
  border-bottom: var(--hairline);
}
header,
.actions {
  flex-wrap: wrap;
}
.summary {
  flex: 0 0 100%;
  gap: 4px;
}
.table-card > :deep(.data-table) {
  flex: 1 1 auto;
  max-height: max(450px, 50vh);
}
</style>
