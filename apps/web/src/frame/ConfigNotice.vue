<script setup lang="ts">
import type { ConfigStatus } from '@bayplan/api/reload';
import SeverityGlyph from '../ui/SeverityGlyph.vue';

defineProps<{ status: ConfigStatus | undefined }>();
</script>

<template>
  <div v-if="status?.refused" class="notice row refused" role="status">
    <SeverityGlyph severity="warning" decorative />
    <div class="wrap">
      <p><strong>Bayplan has refused its new configuration file.</strong> The previous one stays in force.</p>
      <p v-for="fault in status.refused.faults" :key="fault" class="fault">{{ fault }}</p>
    </div>
  </div>
  <p v-if="status?.needsRestart.length" class="notice row small soft" role="status">
    <SeverityGlyph severity="info" decorative />
    <span class="wrap">Restart Bayplan to apply the change to {{ status.needsRestart.join(', ') }}.</span>
  </p>
</template>

<style scoped>
.notice {
  gap: 11px;
  padding: 5px 16px 5px 19px;
  border-bottom: var(--hairline);
}
.refused {
  align-items: start;
  background: var(--warning-tint);
  color: var(--warning);
}
.refused > :first-child {
  margin-top: 3px;
}
strong {
  font-weight: 600;
}
.fault {
  font-family: var(--font-mono);
  font-size: var(--text-sm);
}
</style>
