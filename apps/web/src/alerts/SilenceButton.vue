<script setup lang="ts">
import type { Finding } from '@bayplan/api/findings';
import { computed, ref } from 'vue';
import { useAccess } from '../data/access';
import UiButton from '../ui/UiButton.vue';
import SilenceDialog from './SilenceDialog.vue';

/** Without a finding, it silences by patterns. */
const props = defineProps<{ finding?: Finding }>();
const emit = defineEmits<{ added: [] }>();
const access = useAccess();
const { caller, isOperator, maySilence } = access;
const isAllowed = computed(() => (props.finding ? maySilence({ finding: props.finding.id }) : isOperator.value));
const open = ref(false);
</script>

<template>
  <UiButton v-if="isAllowed" icon="mute" @click="open = true">{{ finding ? 'Silence' : 'New silence' }}</UiButton>
  <span v-else-if="caller.data" class="faint small"
    >Only an operator{{
      caller.data.role === 'operator' ? (finding?.namespace ? ` of ${finding.namespace}` : ' of the whole cluster') : ''
    }}
    can silence alerts.</span
  >
  <SilenceDialog v-if="open" :finding="finding" :access="access" @added="emit('added')" @close="open = false" />
</template>
