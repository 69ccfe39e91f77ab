<script setup lang="ts">
import type { SimulationStep } from '@bayplan/api/simulation';
import { computed, ref, watch } from 'vue';
import UiButton from '../ui/UiButton.vue';
import UiDialog from '../ui/UiDialog.vue';
import UiNote from '../ui/UiNote.vue';
import UiSelect from '../ui/UiSelect.vue';
import NameField from './NameField.vue';
import { buildStep, partsOf, type StepType } from './steps';

/** With `step`, that one is being changed. */
const props = defineProps<{ step?: SimulationStep }>();
const emit = defineEmits<{ save: [step: SimulationStep]; close: [] }>();

interface Form {
  label: string;
  hint: string;
  subject?: { of: 'node' | 'zone' | 'pool' | 'workload'; label: string };
  count?: string;
  document?: { label: string; placeholder: string };
}

const NODE = { of: 'node', label: 'Node' } as const;
const WORKLOAD = { of: 'workload', label: 'Workload' } as const;
const FORMS: Record<StepType, Form> = {
  'lose-node': { label: 'Lose a node', hint: 'It becomes unreachable, and stays in the cluster.', subject: NODE },
  'lose-zone': {
    label: 'Lose a zone',
    hint: 'All its nodes become unreachable at once.',
    subject: { of: 'zone', label: 'Zone' },
  },
  'lose-pool': {
    label: 'Lose a pool',
    hint: 'All its nodes become unreachable at once.',
    subject: { of: 'pool', label: 'Pool' },
  },
  drain: { label: 'Drain a node', hint: 'Its pods are evicted as their disruption budgets allow.', subject: NODE },
  'add-nodes': {
    label: 'Add nodes',
    hint: 'They take the size, labels and taints of an existing node.',
    subject: { of: 'node', label: 'Like the node' },
    count: 'How many',
  },
  scale: {
    label: 'Scale a workload',
    hint: 'New replicas are placed one by one, under all their rules.',
    subject: WORKLOAD,
    count: 'Replicas',
  },
  apply: {
    label: 'Apply a manifest',
    hint: "Changed workloads roll out. The manifest becomes part of this page's link.",
    document: { label: 'Manifest, as YAML or JSON', placeholder: 'apiVersion: apps/v1\nkind: Deployment' },
  },
  patch: {
    label: 'Patch a workload',
    hint: "The workload rolls out. The patch becomes part of this page's link.",
    subject: WORKLOAD,
    document: { label: 'Strategic merge patch, as JSON', placeholder: '{"spec": {"template": {"spec": {}}}}' },
  },
};
const TYPES = (Object.keys(FORMS) as StepType[]).map((value) => ({ value, label: FORMS[value].label }));

const initial = props.step && partsOf(props.step);
const type = ref(props.step?.type ?? 'lose-node');
const subject = ref(initial?.subject ?? '');
const value = ref(initial?.count ?? initial?.document ?? '');
const fault = ref('');
const form = computed(() => FORMS[type.value]);

watch(form, (now, before) => {
  if (now.subject?.of !== before.subject?.of) subject.value = '';
  value.value = type.value === 'add-nodes' ? '1' : '';
  fault.value = '';
});

function save() {
  const step = buildStep(type.value, subject.value, value.value);
  if (typeof step === 'string') fault.value = step;
  else emit('save', step);
}
</script>

<template>
  <UiDialog :label="step ? 'Change the step' : 'Add a step'" @close="emit('close')">
    <form class="stack" @submit.prevent="save">
      <div class="row head">
        <h2>What if I</h2>
        <UiSelect v-model="type" label="Step" hide-label :options="TYPES" />
      </div>
      <p class="soft">{{ form.hint }}</p>
      <label v-if="form.subject" class="stack">
        <span class="faint small">{{ form.subject.label }}</span>
        <NameField v-model="subject" :of="form.subject.of" />
      </label>
      <label v-if="form.count" class="stack">
        <span class="faint small">{{ form.count }}</span>
        <input v-model.trim="value" class="field count" inputmode="numeric" />
      </label>
      <label v-if="form.document" class="stack">
        <span class="faint small">{{ form.document.label }}</span>
        <textarea v-model="value" class="field" :placeholder="form.document.placeholder" spellcheck="false" />
      </label>
      <UiNote v-if="fault" severity="warning" role="alert">{{ fault }}</UiNote>
      <div class="row">
        <span class="faint small">The cluster is never changed.</span>
        <UiButton class="push" @click="emit('close')">Cancel</UiButton>
        <UiButton type="submit" variant="primary">Simulate</UiButton>
      </div>
    </form>
  </UiDialog>
</template>

<style scoped>
form {
  gap: 12px;
  padding: 16px;
}
h2 {
  font-size: var(--text-lg);
}
label {
  gap: 4px;
}
.count {
  width: 120px;
}
textarea {
  height: min(240px, 30vh);
  padding: 8px;
  font: var(--text-sm) / 1.55 var(--font-mono);
  white-space: pre;
  resize: vertical;
}
</style>
