<script setup lang="ts">
import type { Fix } from '@bayplan/api/findings';
import { computed } from 'vue';
import { formatInstant } from '../local-time';
import CopyBlock from '../ui/CopyBlock.vue';
import UiNote from '../ui/UiNote.vue';
import UiSegmented from '../ui/UiSegmented.vue';
import UiTag from '../ui/UiTag.vue';
import { useQuery } from '../url/query';

const props = defineProps<{ fix: Omit<Fix, 'action' | 'checkedAt'> & { checkedAt?: string }; best: boolean }>();

const FORMS = [
  { value: 'kubectl', label: 'kubectl' },
  { value: 'yaml', label: 'YAML' },
] as const;

const form = useQuery('form', 'kubectl', ['kubectl', 'yaml']);
const yaml = computed(() => (form.value === 'yaml' || !props.fix.command ? props.fix.yaml : null));
</script>

<template>
  <li class="stack">
    <div class="row head">
      <h3 class="wrap"><slot name="lead" />{{ fix.title }} <UiTag v-if="best" tone="accent">Best</UiTag></h3>
      <slot name="actions" />
      <UiSegmented v-if="fix.command && fix.yaml" v-model="form" class="push" label="Form" :options="FORMS" />
    </div>
    <CopyBlock v-if="yaml" :text="yaml" label="YAML" class="yaml" />
    <CopyBlock v-else-if="fix.command" :text="fix.command" />
    <dl class="facts">
      <slot />
      <dt>Outcome</dt>
      <dd>{{ fix.outcome }}</dd>
      <template v-if="fix.costs.length > 0 || fix.money">
        <dt>Cost</dt>
        <dd>
          <p v-for="cost in fix.costs" :key="cost">{{ cost }}</p>
          <p v-if="fix.money && !fix.costs.includes(fix.money.message)">{{ fix.money.message }}</p>
        </dd>
      </template>
      <template v-if="fix.warnings.length > 0">
        <dt>Beware</dt>
        <dd>
          <UiNote v-for="warning in fix.warnings" :key="warning" severity="warning">{{ warning }}</UiNote>
        </dd>
      </template>
      <template v-if="fix.checkedAt">
        <dt>Based on</dt>
        <dd class="soft">
          The cluster at <time :datetime="fix.checkedAt">{{ formatInstant(fix.checkedAt) }}</time>
        </dd>
      </template>
    </dl>
  </li>
</template>

<style scoped>
li + li {
  margin-top: 16px;
  padding-top: 16px;
  border-top: var(--hairline);
}
.head {
  flex-wrap: wrap;
}
h3 {
  flex: 1 1 220px;
  font-weight: 560;
}
.yaml :deep(pre) {
  max-height: 400px;
  overflow-x: auto;
  white-space: pre;
}
</style>
