<script setup lang="ts">
import type { Silence } from '@bayplan/api/alerts';
import { useAccess } from '../data/access';
import { clusterQuery, request } from '../data/api';
import { useCluster } from '../data/cluster';
import { useAction } from '../data/use-action';
import { formatDayAndClock } from '../local-time';
import { formatDuration } from '@bayplan/format';
import SubjectLink from '../ui/SubjectLink.vue';
import UiButton from '../ui/UiButton.vue';
import UiNote from '../ui/UiNote.vue';
import UiTag from '../ui/UiTag.vue';
import { findingSubject } from '../url/subject';
import { describeMatch, isOneFinding } from './silences';

defineProps<{
  silences: readonly Silence[];
  /** They all cover the page's own finding. */
  hideFinding?: boolean;
}>();
const emit = defineEmits<{ ended: [] }>();
const [cluster, { maySilence }] = [useCluster(), useAccess()];

const STATES = { scheduled: 'Scheduled', active: 'Active', expired: 'Ended' };

const end = useAction(async (id: string) => {
  await request(clusterQuery(cluster.name, 'DELETE silences/{id}', { id }));
  emit('ended');
});
</script>

<template>
  <UiNote v-if="end.error" severity="critical" role="alert">{{ end.error }}</UiNote>
  <ul class="divided" aria-label="Silences">
    <li v-for="{ id, state, match, fault, comment, createdBy, startsAt, endsAt } in silences" :key="id" class="row">
      <div class="wrap">
        <p>
          <UiTag :tone="state === 'active' ? 'accent' : undefined">{{ STATES[state] }}</UiTag>
          {{ ' '
          }}<template v-if="isOneFinding(match) && hideFinding"
            >This finding{{ match.below ? `, below ${match.below}` : '' }}</template
          ><SubjectLink
            v-else-if="match.finding && isOneFinding(match)"
            :subject="findingSubject({ id: match.finding })"
            >{{ describeMatch(match) }}</SubjectLink
          >
          <template v-else>{{ describeMatch(match) }}</template>
        </p>
        <UiNote v-if="fault && state !== 'expired'" severity="warning">{{ fault }}.</UiNote>
        <p class="comment soft">{{ comment }}</p>
        <p class="faint small">
          {{ formatDayAndClock(startsAt) }} to {{ formatDayAndClock(endsAt) }}{{ createdBy ? `, by ${createdBy}` : ''
          }}<template v-if="state === 'active'">
            · {{ formatDuration(Date.parse(endsAt) - cluster.now) }} left</template
          >
        </p>
      </div>
      <UiButton v-if="state !== 'expired' && maySilence(match)" class="push" :disabled="end.busy" @click="end.run(id)"
        >End now</UiButton
      >
    </li>
  </ul>
</template>

<style scoped>
li {
  align-items: flex-start;
}
.comment {
  margin: 2px 0;
  white-space: pre-line;
}
</style>
