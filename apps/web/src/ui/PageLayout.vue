<script setup lang="ts">
/** A scrolling page. With `fill` the body takes the remaining height instead, for a table or a map. */
defineProps<{
  title: string;
  /** Above the title, such as a kind and a namespace. */
  kicker?: string;
  fill?: boolean;
}>();
</script>

<template>
  <div class="page" :class="{ fill }">
    <header class="row">
      <div class="wrap">
        <p v-if="kicker" class="faint small">{{ kicker }}</p>
        <h1>{{ title }}</h1>
        <p v-if="$slots.summary" class="soft"><slot name="summary" /></p>
      </div>
      <div v-if="$slots.actions" class="row push actions"><slot name="actions" /></div>
    </header>
    <slot />
  </div>
</template>

<style scoped>
.page {
  position: relative;
  display: flex;
  flex: 1;
  flex-direction: column;
  gap: 16px;
  min-height: 0;
  padding: 20px max(16px, (100% - 1440px) / 2) 24px;
  overflow-y: auto;
}
.page:not(.fill) > :deep(*),
header {
  flex-shrink: 0;
}
header,
.actions {
  flex-wrap: wrap;
}
@media (width < 720px) {
  .actions {
    margin-left: 0;
  }
}
h1 {
  font-size: var(--text-xl);
  letter-spacing: -0.015em;
}
</style>
