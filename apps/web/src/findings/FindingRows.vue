<script setup lang="ts">
import type { Finding } from '@bayplan/api/findings';
import SeverityGlyph from '../ui/SeverityGlyph.vue';
import UiTag from '../ui/UiTag.vue';
import { useLinks } from '../url/links';
import { findingSubject, workloadSubject } from '../url/subject';
import { subjectNameOf } from './wording';

defineProps<{
  findings: readonly Pick<Finding, 'id' | 'rule' | 'severity' | 'summary' | 'workload' | 'node' | 'pod'>[];
  /** They all have the page's own. */
  hideSubject?: boolean;
  /** They do not hold yet, so they have no page, and link to their workload's. */
  isImagined?: boolean;
}>();
const links = useLinks();
</script>

<template>
  <ul class="card" aria-label="Findings">
    <li v-for="finding in findings" :key="finding.id">
      <RouterLink
        :to="links.page(isImagined && finding.workload ? workloadSubject(finding.workload) : findingSubject(finding))"
      >
        <SeverityGlyph :severity="finding.severity" />
        <strong v-if="!hideSubject" class="wrap">{{ subjectNameOf(finding) }}</strong>
        <span class="summary wrap" :class="{ soft: !hideSubject }">{{ finding.summary }}</span>
        <UiTag>{{ finding.rule }}</UiTag>
      </RouterLink>
    </li>
  </ul>
</template>

<style scoped>
ul {
  overflow: hidden;
}
li + li {
  border-top: var(--hairline);
}
a {
  display: flex;
  align-items: flex-start;
  gap: 2px 12px;
  padding: 10px 16px;
}
a:hover {
  background: var(--hover);
}
a > svg {
  height: 1lh;
}
strong {
  flex: 0 0 clamp(160px, 19%, 300px);
  font-weight: 560;
}
.summary {
  flex: 1;
}
@media (width < 720px) {
  a {
    display: grid;
    grid-template-columns: auto minmax(0, 1fr);
    justify-items: start;
  }
  a > span {
    grid-column: 2;
  }
}
</style>
