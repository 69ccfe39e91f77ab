<script setup lang="ts">
import type { Finding } from '@bayplan/api/findings';
import type { Workload } from '@bayplan/api/inventory';
import { computed } from 'vue';
import { FAULT_LABELS, placementRuleName } from '../findings/wording';
import UiSection from '../ui/UiSection.vue';
import UiTag from '../ui/UiTag.vue';
import { useLinks } from '../url/links';
import { findingSubject } from '../url/subject';

const props = defineProps<{
  rules: Workload['placementRules'];
  /** Undefined until they are known. */
  findings?: readonly Finding[];
}>();
const links = useLinks();

/** Hard and soft spread constraints share one list in a pod's spec. Affinity terms have one each. */
const listOf = ({ type, hard }: { type: string; hard: boolean }) => (type === 'spread' ? type : `${type} ${hard}`);

const judged = computed(() =>
  props.rules.map((rule) => {
    const index = props.rules.filter((other) => listOf(other) === listOf(rule)).indexOf(rule);
    const faults = props.findings?.flatMap((finding) =>
      (finding.evidence.faults ?? [])
        .filter((fault) => listOf(fault) === listOf(rule) && fault.index === index)
        .map(({ fault }) => ({ fault, finding })),
    );
    return { rule, faults };
  }),
);
</script>

<template>
  <UiSection title="Its own rules" class="card">
    <ul v-if="rules.length > 0" class="divided">
      <li v-for="({ rule, faults }, index) in judged" :key="index" class="wrap">
        <p>
          {{ placementRuleName(rule) }}{{ rule.maxSkew === null ? '' : `, with a skew of at most ${rule.maxSkew}` }}
        </p>
        <p class="faint small">
          <template v-if="rule.selector"
            >Counts pods with <code>{{ rule.selector }}</code></template
          >
          <template v-else>Its selector is {{ rule.selector === null ? 'missing' : 'empty' }}</template>
        </p>
        <p v-if="faults" class="row verdicts">
          <RouterLink
            v-for="{ fault, finding } in faults"
            :key="finding.id + fault"
            :to="links.page(findingSubject(finding))"
          >
            <UiTag :tone="finding.severity === 'info' ? 'accent' : finding.severity">{{ FAULT_LABELS[fault] }}</UiTag>
          </RouterLink>
          <UiTag v-if="faults.length === 0" tone="good">No fault found</UiTag>
        </p>
      </li>
    </ul>
    <p v-else class="soft">It has no spread constraint, pod affinity or anti-affinity.</p>
  </UiSection>
</template>

<style scoped>
.verdicts {
  flex-wrap: wrap;
  gap: 4px;
  margin-top: 4px;
}
.verdicts a {
  display: flex;
  padding: 2px 0;
}
</style>
