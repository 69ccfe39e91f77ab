<script setup lang="ts">
import type { NewSilence, SilenceMatch } from '@bayplan/api/alerts';
import type { Finding } from '@bayplan/api/findings';
import { computed, reactive, ref } from 'vue';
import type { useAccess } from '../data/access';
import { clusterQuery, request } from '../data/api';
import { useCluster } from '../data/cluster';
import { useAction } from '../data/use-action';
import { formatInstant } from '../local-time';
import { DAY_MS, HOUR_MS } from '@bayplan/common';
import { optionsOf } from '../ui/choices';
import UiButton from '../ui/UiButton.vue';
import UiDialog from '../ui/UiDialog.vue';
import UiNote from '../ui/UiNote.vue';
import UiSegmented from '../ui/UiSegmented.vue';
import SilencePreview from './SilencePreview.vue';
import { describeMatch, matchOf } from './silences';

const props = defineProps<{ finding?: Finding; access: ReturnType<typeof useAccess> }>();
const emit = defineEmits<{ added: []; close: [] }>();

const DURATIONS = new Map([
  ['1h', HOUR_MS],
  ['4h', 4 * HOUR_MS],
  ['1d', DAY_MS],
  ['7d', 7 * DAY_MS],
  ['30d', 30 * DAY_MS],
]);

const FIELDS = [
  { key: 'namespace', label: 'Namespaces', example: 'shop, dev-*' },
  { key: 'workload', label: 'Workloads', example: 'shop/Deployment/web*' },
  { key: 'rule', label: 'Rules', example: '*-colocation' },
  { key: 'pool', label: 'Pools', example: 'blue, spot-*' },
] as const;

const SEVERITIES = [
  { value: '', label: 'All' },
  { value: 'critical', label: 'Below critical' },
  { value: 'warning', label: 'Below warning' },
] as const;

const [cluster, { operatesIn, maySilence }] = [useCluster(), props.access];
const [scope, duration, comment] = [ref(0), ref('4h'), ref('')];
const typed = reactive({ namespace: operatesIn.value?.join(', ') ?? '', workload: '', rule: '', pool: '' });
const below = ref<(typeof SEVERITIES)[number]['value']>('');
const scopes = computed((): SilenceMatch[] => {
  if (!props.finding) return [Object.fromEntries(Object.entries(typed).filter(([, patterns]) => patterns))];
  const { finding, workload, namespace: home, pool, rule } = matchOf(props.finding);
  return [
    { finding },
    ...(workload ? [{ workload }] : []),
    ...(home ? [{ namespace: home }] : []),
    ...(pool ? [{ pool }] : []),
    { rule },
  ].filter(maySilence);
});
const chosen = computed((): SilenceMatch => ({ ...scopes.value[scope.value], below: below.value || undefined }));

const save = useAction(async (match: SilenceMatch) => {
  const body: NewSilence = { match, duration: duration.value, comment: comment.value };
  await request(clusterQuery(cluster.name, 'POST silences', {}), { body });
  emit('added');
  emit('close');
});
</script>

<template>
  <UiDialog label="Silence alerts" @close="emit('close')">
    <form class="stack" @submit.prevent="save.run(chosen)">
      <div>
        <h2>Silence alerts</h2>
        <p class="soft">No receiver is told while it lasts. Findings stay on show.</p>
      </div>
      <fieldset v-if="finding" class="stack">
        <legend class="faint small">What</legend>
        <label v-for="(match, index) in scopes" :key="index" class="row choice">
          <input v-model="scope" type="radio" name="scope" :value="index" />
          <span class="wrap">{{ match.finding ? 'This finding only' : describeMatch(match) }}</span>
        </label>
      </fieldset>
      <div v-else class="stack">
        <label v-for="{ key, label, example } in FIELDS" :key="key" class="row">
          <span class="faint small name">{{ label }}</span>
          <input
            v-model.trim="typed[key]"
            class="field patterns"
            :placeholder="`All, or such as ${example}`"
            maxlength="1024"
            spellcheck="false"
            autocomplete="off"
            autocapitalize="none"
          />
        </label>
        <p class="faint small">Commas separate names, and * stands for any text.</p>
      </div>
      <div class="row severities">
        <span class="faint small name">Severities</span>
        <UiSegmented v-model="below" label="Severities" :options="SEVERITIES" />
      </div>
      <SilencePreview :match="chosen" />
      <div class="stack">
        <span class="faint small">Until {{ formatInstant(cluster.now + (DURATIONS.get(duration) ?? 0)) }}</span>
        <p>
          <UiSegmented v-model="duration" label="For how long" :options="optionsOf([...DURATIONS.keys()])" />
        </p>
      </div>
      <label class="stack">
        <span class="faint small">Why, for whoever finds this silence</span>
        <textarea v-model.trim="comment" class="field" required maxlength="1000" />
      </label>
      <UiNote v-if="save.error" severity="critical" role="alert">{{ save.error }}</UiNote>
      <div class="row">
        <UiButton class="push" @click="emit('close')">Cancel</UiButton>
        <UiButton type="submit" variant="primary" :disabled="save.busy">Silence for {{ duration }}</UiButton>
      </div>
    </form>
  </UiDialog>
</template>

<style scoped>
form {
  gap: 16px;
  padding: 20px;
}
form .stack {
  gap: 4px;
}
h2 {
  font-size: var(--text-lg);
}
fieldset,
legend {
  margin: 0;
  padding: 0;
  border: 0;
}
.choice {
  min-height: 24px;
}
.choice input {
  flex: none;
  margin: 0;
  accent-color: var(--accent);
}
.severities {
  flex-wrap: wrap;
}
.name {
  flex: 0 0 80px;
}
.patterns {
  flex: 1;
  min-width: 0;
}
textarea {
  height: 72px;
  padding: 6px 8px;
  resize: vertical;
}
</style>
