<script setup lang="ts">
import type { HistoryEvent } from '@bayplan/api/history';
import { computed } from 'vue';
import { useCluster } from '../data/cluster';
import { usePages } from '../data/use-api';
import { formatDay, formatInstant, formatTimeOfDay } from '../format';
import ResourceView from '../ui/ResourceView.vue';
import SeverityGlyph from '../ui/SeverityGlyph.vue';
import StateMessage from '../ui/StateMessage.vue';
import UiButton from '../ui/UiButton.vue';
import UiIcon from '../ui/UiIcon.vue';
import UiTag from '../ui/UiTag.vue';
import { useLinks } from '../url/links';
import { formatSubject, nodeSubject, podSubject, workloadSubject } from '../url/subject';
import { iconOf, isTrouble, typesOf, type EventKind } from './event-kinds';
import NoHistory from './NoHistory.vue';

/** Newest first, up to the instant being viewed. With no subject, it is the whole cluster's. */
const { kind, pageSize, ...subject } = defineProps<{
  /** namespace/name */
  pod?: string;
  node?: string;
  /** namespace/Kind/name */
  workload?: string;
  namespace?: string;
  kind: EventKind;
  pageSize: number;
}>();
const [cluster, links] = [useCluster(), useLinks()];
const isFile = cluster.status.origin === 'file';
const events = usePages(
  'events',
  () => (isFile ? undefined : { ...subject, type: typesOf(kind), order: 'newest', at: undefined, to: cluster.at }),
  pageSize,
  { topics: ['objects'], intervalMs: 3000 },
);
const days = computed(() => {
  const byDay = new Map<string, HistoryEvent[]>();
  for (const event of events.list.data?.items ?? []) {
    const day = formatDay(event.time);
    byDay.set(day, [...(byDay.get(day) ?? []), event]);
  }
  return byDay;
});

function onMap({ time, type, pod, node, workload }: HistoryEvent) {
  // What was deleted is no longer there to select.
  const selected =
    (type !== 'pod-deleted' && pod && podSubject(pod)) ||
    (type !== 'node-deleted' && node && nodeSubject(node)) ||
    (type !== 'workload-deleted' && workload && workloadSubject(workload));
  return links.to(['map'], { at: time, select: selected ? formatSubject(selected) : undefined });
}
</script>

<template>
  <NoHistory v-if="isFile" what="timeline" />
  <ResourceView v-else v-slot="{ data }" :resource="events.list" what="the timeline">
    <StateMessage v-if="data.items.length === 0" state="empty" title="Nothing was recorded">
      No such change has been seen {{ cluster.at ? 'up to this instant' : 'since recording began' }}.
    </StateMessage>
    <div v-else class="stack">
      <div v-for="[day, entries] in days" :key="day">
        <h3 class="faint small">{{ day }}</h3>
        <ol>
          <li v-for="event in entries" :key="event.id" :class="{ gap: event.type === 'gap' }">
            <RouterLink class="link small" :to="onMap(event)" :title="`The map at ${formatInstant(event.time)}`">
              <time :datetime="event.time">{{ formatTimeOfDay(event.time) }}</time>
            </RouterLink>
            <SeverityGlyph v-if="isTrouble(event.type)" severity="warning" />
            <UiIcon v-else :name="iconOf(event.type)" :size="14" class="faint" />
            <p class="wrap">
              {{ event.message }}
              <UiTag v-if="event.type === 'gap'">Gap</UiTag>
              <UiTag v-if="event.kubernetes && event.kubernetes.count > 1">{{ event.kubernetes.count }} times</UiTag>
              <UiTag v-if="event.inferred">Inferred: it happened before this</UiTag>
              {{ ' '
              }}<RouterLink
                v-if="event.type === 'pod-bound' && event.pod && !pod"
                class="link small"
                :to="links.page(podSubject(event.pod), { uid: event.pod.uid ?? undefined })"
              >
                Why here?
              </RouterLink>
            </p>
          </li>
        </ol>
      </div>
      <p v-if="data.more"><UiButton @click="events.showMore()">Show earlier</UiButton></p>
    </div>
  </ResourceView>
</template>

<style scoped>
h3 {
  padding-bottom: 4px;
  font-weight: 500;
}
li {
  display: grid;
  grid-template-columns: auto auto minmax(0, 1fr);
  align-items: baseline;
  gap: 10px;
  padding: 6px 0;
  border-top: var(--hairline);
}
li > svg {
  translate: 0 2px;
}
p > a {
  white-space: nowrap;
}
.tag + .tag {
  margin-left: 4px;
}
.gap {
  background: repeating-linear-gradient(135deg, var(--track) 0 1px, transparent 1px 6px);
}
</style>
