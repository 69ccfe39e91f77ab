<script setup lang="ts">
import type { Overview } from '@bayplan/api/map';
import SeverityGlyph from '../ui/SeverityGlyph.vue';
import { useLinks } from '../url/links';
import { findingSubject } from '../url/subject';

type Brief = Overview['findings'][number];

defineProps<{ findings: readonly (Omit<Brief, 'subject'> & { subject?: string })[] }>();
const links = useLinks();
</script>

<template>
  <ul class="findings">
    <li v-for="finding in findings" :key="finding.id">
      <RouterLink :to="links.onMap(findingSubject(finding))">
        <SeverityGlyph :severity="finding.severity" />
        <span class="row">
          <strong class="truncate">{{ finding.subject ?? finding.rule }}</strong>
          <span v-if="finding.subject" class="push faint rule">{{ finding.rule }}</span>
        </span>
        <span class="summary soft small wrap">{{ finding.summary }}</span>
      </RouterLink>
    </li>
  </ul>
</template>

<style scoped>
.findings {
  margin: 0 -8px;
}
a {
  display: grid;
  grid-template-columns: auto minmax(0, 1fr);
  align-items: center;
  gap: 1px 8px;
  padding: 7px 8px;
  border-radius: var(--radius);
}
a:hover {
  background: var(--hover);
}
strong {
  font-weight: 560;
}
.rule {
  flex: none;
  font-size: var(--text-xs);
}
.summary {
  display: -webkit-box;
  grid-column: 2;
  overflow: hidden;
  line-height: 1.4;
  -webkit-box-orient: vertical;
  -webkit-line-clamp: 2;
}
</style>
