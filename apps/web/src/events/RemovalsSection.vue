<script setup lang="ts">
import { computed } from 'vue';
import { counted, shortNodeName } from '@bayplan/format';
import { formatDayAndClock, formatInstant } from '../local-time';
import { useAsOf } from '../ui/as-of';
import ResourceView from '../ui/ResourceView.vue';
import SubjectLink from '../ui/SubjectLink.vue';
import UiButton from '../ui/UiButton.vue';
import UiSection from '../ui/UiSection.vue';
import UiSelect from '../ui/UiSelect.vue';
import UiTag from '../ui/UiTag.vue';
import { useCluster } from '../data/cluster';
import { useQuery } from '../url/query';
import { nodeSubject, podSubject, qualifiedName } from '../url/subject';
import { ACTOR_CHOICES, ACTOR_LABELS, ACTOR_OPTIONS, actorFilterOf } from './actors';
import { useEvents } from './use-events';

/** Who removed the pods of a node, a workload, a namespace or the whole cluster, newest first. */
const {
  pageSize = 5,
  usualActor = 'all',
  ...subject
} = defineProps<{
  node?: string;
  /** namespace/Kind/name */
  workload?: string;
  namespace?: string;
  namespaceSelector?: string;
  pageSize?: number;
  usualActor?: 'all' | 'disruptions';
}>();
const [cluster, asOf] = [useCluster(), useAsOf()];
const isFile = cluster.status.origin === 'file';
const actor = useQuery('actor', usualActor, ACTOR_CHOICES);
const { list, showMore } = useEvents('removals', () => ({ ...subject, actor: actorFilterOf(actor.value) }), pageSize);
// Most files show none, which says little.
const isShown = computed(() => !isFile || actor.value !== 'all' || Boolean(list.data?.items.length));
</script>

<template>
  <UiSection v-if="isShown" title="Removed pods" class="card">
    <template #actions><UiSelect v-model="actor" label="By" :options="ACTOR_OPTIONS" /></template>
    <ResourceView v-slot="{ data }" :resource="list" what="the removals">
      <div class="stack" :aria-busy="list.loading">
        <p v-if="data.items.length === 0" class="soft">
          {{ data.next ? 'There is none among the latest changes.' : `None was seen${asOf ? ` ${asOf}` : ''}.` }}
        </p>
        <ol v-else aria-label="Removed pods">
          <li v-for="item in data.items" :key="`${item.pod.uid} ${item.pod.name}`">
            <time class="faint small figure" :datetime="item.time" :title="formatInstant(item.time)"
              >{{ item.inferred ? 'By ' : '' }}{{ formatDayAndClock(item.time) }}</time
            >
            <span
              ><UiTag>{{ ACTOR_LABELS[item.actor] }}{{ item.certain ? '' : '?' }}</UiTag></span
            >
            <div class="wrap">
              <p>
                <template v-if="isFile">{{ qualifiedName(item.pod) }}</template>
                <SubjectLink v-else :subject="podSubject(item.pod)" :query="{ uid: item.pod.uid ?? undefined }">{{
                  workload ? item.pod.name : qualifiedName(item.pod)
                }}</SubjectLink>
                <template v-if="item.node && !node">
                  <span class="soft"> from </span>
                  <SubjectLink :subject="nodeSubject(item.node)">{{ shortNodeName(item.node) }}</SubjectLink>
                </template>
              </p>
              <p class="soft">{{ item.message }}</p>
            </div>
          </li>
        </ol>
        <p v-if="data.next"><UiButton @click="showMore()">Show earlier</UiButton></p>
        <p v-if="isFile" class="faint small">A file shows only what its pods and Events still tell.</p>
        <p v-else-if="data.gaps.length > 0" class="faint small">
          Some may have been missed: the history has {{ counted(data.gaps.length, 'gap') }} in this time.
        </p>
      </div>
    </ResourceView>
  </UiSection>
</template>

<style scoped>
ol {
  display: grid;
  grid-template-columns: auto auto minmax(0, 1fr);
  column-gap: 12px;
}
li {
  display: grid;
  grid-column: 1 / -1;
  grid-template-columns: subgrid;
  align-items: baseline;
  padding: 6px 0;
  border-top: var(--hairline);
}
@media (width < 720px) {
  li > div {
    grid-column: 1 / -1;
  }
}
</style>
