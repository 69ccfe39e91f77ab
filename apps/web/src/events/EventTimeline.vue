<script setup lang="ts">
import type { HistoryEvent } from '@bayplan/api/history';
import { computed } from 'vue';
import { useCluster } from '../data/cluster';
import { formatInstant, formatTimeOfDay } from '../local-time';
import { useAsOf } from '../ui/as-of';
import ResourceView from '../ui/ResourceView.vue';
import SeverityGlyph from '../ui/SeverityGlyph.vue';
import StateMessage from '../ui/StateMessage.vue';
import UiButton from '../ui/UiButton.vue';
import UiIcon from '../ui/UiIcon.vue';
import UiNote from '../ui/UiNote.vue';
import UiTag from '../ui/UiTag.vue';
import { useLinks } from '../url/links';
import { formatSubject, nodeSubject, podSubject, workloadSubject } from '../url/subject';
import { iconOf, isTrouble, typesOf, type EventKind } from './event-kinds';
import GapText from './GapText.vue';
import NoHistory from './NoHistory.vue';
import { rowsByDay } from './rows';
import { useEvents } from './use-events';

/** Newest first, up to the instant being viewed. With no subject, it is the whole cluster's. */
const { kind, pageSize, ...subject } = defineProps<{
  /** namespace/name */
  pod?: string;
  node?: string;
  /** namespace/Kind/name */
  workload?: string;
  namespace?: string;
  namespaceSelector?: string;
  kind: EventKind;
  pageSize: number;
}>();
const [cluster, links, asOf] = [useCluster(), useLinks(), useAsOf()];
const isFile = cluster.status.origin === 'file';
const events = useEvents(
  'events',
  () => (isFile ? undefined : { ...subject, type: typesOf(kind).join(), order: 'newest' as const }),
  pageSize,
);
const days = computed(() => events.list.data && rowsByDay(events.list.data, kind !== 'gaps'));

/** What the pod's page answers about an event. */
function questionOf({ type, kubernetes }: HistoryEvent) {
  if (kubernetes?.reason === 'Preempted') return 'For which pod?';
  return type === 'pod-bound' ? 'Why here?' : undefined;
}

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
    <StateMessage
      v-if="data.unmatched[0] && !(data.unmatched[0] === 'namespace' && subject.namespace?.includes(','))"
      state="empty"
      :title="`No ${data.unmatched[0]} is named “${subject[data.unmatched[0]]}”`"
    >
      There is none in the cluster, and none in its history.
    </StateMessage>
    <StateMessage v-else-if="!data.keptFrom" state="empty" title="The history has not begun">
      Nothing is known of what happened.
    </StateMessage>
    <div v-else class="stack" :aria-busy="events.list.loading">
      <UiNote v-if="data.items.length === 0 && data.next" severity="info" role="status">
        There is none among the latest changes. Earlier ones have not been searched.
      </UiNote>
      <StateMessage
        v-else-if="data.items.length === 0 && data.gaps.length === 0"
        state="empty"
        :title="`${kind === 'gaps' ? 'There is no gap' : 'No such change was seen'} ${asOf ?? ''}`"
      >
        The cluster was observed without a break.
      </StateMessage>
      <UiNote v-else-if="data.items.length === 0 && kind !== 'gaps'" severity="info" role="status">
        No such change was seen, but one may have come and gone while the cluster was not observed.
      </UiNote>
      <div v-for="[day, rows] in days" :key="day">
        <h3 class="faint small">{{ day }}</h3>
        <ol>
          <li
            v-for="({ time, event, gaps }, index) in rows"
            :key="event?.id ?? `${time} ${index}`"
            :class="{ gap: gaps }"
          >
            <RouterLink
              class="link small"
              :to="event ? onMap(event) : links.to(['map'], { at: time })"
              :title="`The map at ${formatInstant(time)}`"
            >
              <time :datetime="time">{{ formatTimeOfDay(time) }}</time>
            </RouterLink>
            <SeverityGlyph v-if="event && isTrouble(event.type)" severity="warning" />
            <UiIcon v-else :name="iconOf(event?.type ?? 'gap')" :size="14" class="faint" />
            <GapText v-if="gaps" :gaps="gaps" />
            <p v-else-if="event" class="wrap">
              {{ event.removal ? `${event.message}. ${event.removal.message}` : event.message }}
              <UiTag v-if="event.kubernetes && event.kubernetes.count > 1">{{ event.kubernetes.count }} times</UiTag>
              <UiTag v-if="event.inferred">Inferred: it happened before this</UiTag>
              {{ ' '
              }}<RouterLink
                v-if="questionOf(event) && event.pod && !pod"
                class="link small"
                :to="links.page(podSubject(event.pod), { uid: event.pod.uid ?? undefined })"
              >
                {{ questionOf(event) }}
              </RouterLink>
            </p>
          </li>
        </ol>
      </div>
      <p v-if="data.next"><UiButton @click="events.showMore()">Show earlier</UiButton></p>
      <p v-else class="faint small">
        Nothing is known of the time before {{ formatInstant(data.keptFrom) }}, when the history begins.
      </p>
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
