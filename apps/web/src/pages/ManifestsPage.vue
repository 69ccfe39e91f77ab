<script setup lang="ts">
import type { LintRequest } from '@bayplan/api/lint';
import { agree, counted } from '@bayplan/format';
import { useDropZone, useFileDialog } from '@vueuse/core';
import { computed, ref, shallowRef, useTemplateRef, watch } from 'vue';
import { clusterQuery, request } from '../data/api';
import { useCluster } from '../data/cluster';
import { useLive } from '../data/use-api';
import PageLayout from '../ui/PageLayout.vue';
import ResourceView from '../ui/ResourceView.vue';
import StateMessage from '../ui/StateMessage.vue';
import UiButton from '../ui/UiButton.vue';
import UiNote from '../ui/UiNote.vue';
import UiSection from '../ui/UiSection.vue';
import LintFindingCard from '../what-if/LintFindingCard.vue';
import { withoutUnjudged } from '../what-if/manifests';
import NameField from '../what-if/NameField.vue';

const PASTED = 'Pasted text';

const cluster = useCluster();
const [pasted, namespace] = [ref(''), ref('')];
const dropped = shallowRef<LintRequest['files']>([]);
/** Manifests may hold secrets, so they are only ever in memory, and never in the page's address. */
const asked = shallowRef<LintRequest & { number: number }>();

const isOutdated = ref(false);
watch([pasted, namespace], () => (isOutdated.value = true), { flush: 'sync' });

function check() {
  isOutdated.value = false;
  const files = [...dropped.value, ...(pasted.value.trim() ? [{ name: PASTED, text: pasted.value }] : [])];
  const number = (asked.value?.number ?? 0) + 1;
  const sent = files.map(({ name, text }) => ({ name, text: withoutUnjudged(text) }));
  asked.value = files.length > 0 ? { files: sent, namespace: namespace.value.trim() || undefined, number } : undefined;
}

async function add(given: Iterable<File> | null) {
  const read = await Promise.all(
    [...(given ?? [])].map(async (file) => ({ name: file.name, text: await file.text() })),
  );
  dropped.value = [...dropped.value.filter(({ name }) => !read.some((file) => file.name === name)), ...read];
  check();
}

function remove(name: string) {
  dropped.value = dropped.value.filter((file) => file.name !== name);
  check();
}

const { isOverDropZone } = useDropZone(useTemplateRef('zone'), add);
const picker = useFileDialog({ accept: '.yaml,.yml,.json', reset: true });
picker.onChange((files) => files && void add(files));

const answer = useLive(
  () => asked.value && `${asked.value.number}?${cluster.at}`,
  (_key, signal) => {
    const body = { files: asked.value?.files ?? [], namespace: asked.value?.namespace };
    return request(clusterQuery(cluster.name, 'POST lint', { at: cluster.at }), { body, signal });
  },
  { topics: ['objects'], intervalMs: 30_000, whenLarge: 'once' },
);
const refusal = computed(() => ([400, 413, 422].includes(answer.error?.status ?? 0) ? answer.error : undefined));
const sourceOf = (file: string) => asked.value?.files.find(({ name }) => name === file)?.text;
</script>

<template>
  <PageLayout title="Check manifests" kicker="What if">
    <template #summary>The findings that a release would bring to this cluster. Nothing is applied or stored.</template>
    <div class="halves">
      <form ref="zone" class="card stack padded" :class="{ over: isOverDropZone }" @submit.prevent="check">
        <label class="stack">
          <span class="faint small">Paste rendered manifests, as YAML or JSON, or drop files here</span>
          <textarea
            v-model="pasted"
            autocomplete="off"
            class="field"
            :placeholder="'apiVersion: apps/v1\nkind: Deployment'"
            spellcheck="false"
          />
        </label>
        <ul v-if="dropped.length > 0" aria-label="Files">
          <li v-for="{ name } in dropped" :key="name" class="row">
            <span class="truncate">{{ name }}</span>
            <UiButton class="push" variant="ghost" icon="close" :label="`Remove ${name}`" @click="remove(name)" />
          </li>
        </ul>
        <label class="stack">
          <span class="faint small">Namespace, for objects that name none</span>
          <NameField v-model="namespace" of="namespace" />
        </label>
        <div class="row">
          <UiButton icon="file" @click="picker.open()">Choose files</UiButton>
          <UiButton class="push" type="submit" variant="primary" :disabled="!pasted.trim() && dropped.length === 0"
            >Check</UiButton
          >
        </div>
        <p class="faint small">YAML documents that are Secrets or ConfigMaps stay in your browser.</p>
      </form>
      <div class="stack" role="region" aria-label="Outcome" :aria-busy="answer.loading">
        <UiNote v-if="asked && isOutdated" severity="warning">This is from before your last edit. Check again.</UiNote>
        <StateMessage v-if="!asked" class="card" state="empty" title="No manifests yet">
          To run the same check on each pull request: <code>helm template . | bayplan lint -</code>
        </StateMessage>
        <StateMessage v-else-if="refusal" class="card" state="error" title="This cannot be checked">
          {{ refusal.message }}
          <template v-if="refusal.status === 413"> <code>bayplan lint --server</code> sends far less.</template>
        </StateMessage>
        <ResourceView v-else v-slot="{ data: { findings, notes, objects } }" :resource="answer" what="the findings">
          <StateMessage
            v-if="findings.length === 0"
            class="card"
            :state="objects.judged > 0 ? 'good' : 'empty'"
            :title="objects.judged > 0 ? 'No findings' : 'Nothing to judge'"
          />
          <p class="soft" role="status">
            <template v-if="findings.length > 0">{{ counted(findings.length, 'finding') }}. </template>
            Placement depends on {{ objects.judged }} of {{ counted(objects.read, 'object') }}, and
            {{ objects.changed }} {{ agree(objects.changed, 'is', 'are') }} new or changed.
          </p>
          <ol v-if="findings.length > 0" class="stack" aria-label="Findings">
            <LintFindingCard
              v-for="(finding, index) in findings"
              :key="index"
              :finding="finding"
              :source="sourceOf(finding.location.file)"
            />
          </ol>
          <UiSection v-if="notes.length > 0" title="Assumed or not checked" class="card">
            <p v-for="note in notes" :key="note" class="soft wrap">{{ note }}</p>
          </UiSection>
        </ResourceView>
      </div>
    </div>
  </PageLayout>
</template>

<style scoped>
.halves {
  display: grid;
  grid-template-columns: minmax(0, 2fr) minmax(0, 3fr);
  align-items: start;
  gap: 16px;
}
@media (width < 960px) {
  .halves {
    grid-template-columns: minmax(0, 1fr);
  }
}
form,
.halves > .stack,
ol {
  gap: 12px;
}
.over {
  border-color: var(--accent);
  background: var(--accent-tint);
}
label {
  gap: 4px;
}
textarea {
  height: 44vh;
  padding: 8px;
  font: var(--text-sm) / 1.55 var(--font-mono);
  white-space: pre;
  resize: vertical;
}
</style>
