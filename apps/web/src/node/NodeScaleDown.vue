<script setup lang="ts">
import { describePrice, groupBlockers } from '@bayplan/api/scale-down-wording';
import { computed } from 'vue';
import ScaleDownTag from '../capacity/ScaleDownTag.vue';
import { useApi } from '../data/use-api';
import FirstFew from '../ui/FirstFew.vue';
import ResourceView from '../ui/ResourceView.vue';
import SubjectLink from '../ui/SubjectLink.vue';
import UiNote from '../ui/UiNote.vue';
import UiSection from '../ui/UiSection.vue';
import UiTag from '../ui/UiTag.vue';
import { podSubject } from '../url/subject';

const props = defineProps<{ name: string }>();
const answer = useApi('nodes/{name}/scale-down', () => ({ name: props.name }), { intervalMs: 10_000 });
const reasons = computed(() => (answer.data ? groupBlockers(answer.data) : []));

function subjectOf(pod: string) {
  const [namespace = '', name = ''] = pod.split('/');
  return podSubject({ namespace, name });
}
</script>

<template>
  <UiSection v-if="answer.data?.autoscaler || answer.error" class="card" title="Will its autoscaler remove it?">
    <template v-if="answer.data" #actions><ScaleDownTag :verdict="answer.data.verdict" /></template>
    <ResourceView v-slot="{ data }" :resource="answer" what="the autoscaler's verdict">
      <p class="wrap">{{ data.summary }} {{ describePrice(data, data.prices) }}</p>
      <UiNote v-for="warning in data.warnings" :key="warning" severity="warning">{{ warning }}</UiNote>
      <FirstFew v-if="reasons.length > 0" v-slot="{ shown }" name="blockers" :items="reasons" :count="6">
        <ul class="divided" aria-label="Blockers">
          <li v-for="{ code, message, pods, others } in shown" :key="message">
            <p class="pods small">
              <UiTag>{{ code }}</UiTag>
              <SubjectLink v-for="pod in pods" :key="pod" class="wrap" :subject="subjectOf(pod)">{{ pod }}</SubjectLink>
              <span v-if="others">{{ others }}</span>
            </p>
            <p class="soft wrap">{{ message }}</p>
          </li>
        </ul>
      </FirstFew>
      <p class="faint small wrap">{{ data.notes.join(' ') }}</p>
    </ResourceView>
  </UiSection>
  <p v-else-if="answer.data" class="faint small">
    No autoscaler is known to own this node. {{ describePrice(answer.data, answer.data.prices) }}
  </p>
</template>

<style scoped>
.pods {
  display: flex;
  flex-wrap: wrap;
  align-items: center;
  gap: 4px 12px;
  margin-bottom: 4px;
}
</style>
