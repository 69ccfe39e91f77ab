<script setup lang="ts">
import type { LintFinding } from '@bayplan/api/lint';
import { computed } from 'vue';
import FixCard from '../findings/FixCard.vue';
import { rulePageOf, SEVERITY_LABELS } from '../findings/wording';
import UiTag from '../ui/UiTag.vue';

/** `source` is the text of the finding's file. */
const { finding, source = '' } = defineProps<{ finding: LintFinding; source?: string }>();

const subject = computed(() => {
  const { kind, namespace, name } = finding.workload ?? finding.location.object;
  return `${kind} ${[namespace, name].filter(Boolean).join('/')}`;
});
const excerpt = computed(() => {
  const { line } = finding.location;
  const first = Math.max(1, line - 1);
  const lines = source.split(/\r\n?|\n/, line + 2).slice(first - 1);
  return lines.map((text, index) => ({ number: first + index, text: text.slice(0, 200) }));
});
const caption = computed(() => {
  const { file, object, template } = finding.location;
  return `${file} · ${object.kind} ${object.name}${template ? `, from ${template}` : ''}`;
});
const fix = computed(() => {
  const [best] = finding.fixes;
  return best && { ...best, title: `Fix: ${best.title}`, checkedAt: undefined };
});
const story = computed(() => finding.message.replace(finding.summary, '').trim());
</script>

<template>
  <li class="card stack padded">
    <p class="row tags">
      <UiTag :tone="finding.severity === 'info' ? undefined : finding.severity">{{
        SEVERITY_LABELS[finding.severity]
      }}</UiTag>
      <strong class="wrap">{{ subject }}</strong>
      <a class="link small push" :href="rulePageOf(finding.rule)" target="_blank">About {{ finding.rule }}</a>
    </p>
    <p class="wrap">
      {{ finding.summary }} <span class="soft">{{ story }}</span>
    </p>
    <figure>
      <figcaption class="faint small wrap">{{ caption }}</figcaption>
      <pre
        tabindex="0"
      ><span v-for="{ number, text } in excerpt" :key="number" :class="{ marked: number === finding.location.line }"><span class="faint number">{{ number }}</span>{{ text }}</span></pre>
    </figure>
    <ol v-if="fix" aria-label="Fix">
      <FixCard :fix="fix" :best="false" />
    </ol>
  </li>
</template>

<style scoped>
li {
  gap: 12px;
}
.tags {
  flex-wrap: wrap;
}
strong {
  font-weight: 560;
}
pre {
  display: grid;
  margin-top: 4px;
  padding: 4px 0;
  overflow-x: auto;
  border: var(--hairline);
  border-radius: var(--radius);
  background: var(--canvas);
}
.marked {
  background: var(--accent-tint);
}
.number {
  display: inline-block;
  min-width: 6ch;
  padding-right: 1.5ch;
  text-align: right;
  user-select: none;
}
</style>
