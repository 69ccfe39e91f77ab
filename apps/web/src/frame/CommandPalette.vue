<script setup lang="ts">
import type { Cluster } from '@bayplan/api/clusters';
import type { SearchResults } from '@bayplan/api/search';
import { computed, ref, watch } from 'vue';
import { useRouter } from 'vue-router';
import { useCluster } from '../data/cluster';
import { useApi } from '../data/use-api';
import { useNames, type Name } from '../events/use-names';
import { formatDayAndClock } from '../local-time';
import { formatCount } from '@bayplan/format';
import type { IconName } from '../ui/icons';
import ListSearch from '../ui/ListSearch.vue';
import UiDialog from '../ui/UiDialog.vue';
import UiIcon from '../ui/UiIcon.vue';
import { clusterPath, useLinks } from '../url/links';
import { formatSubject, nodeSubject, podSubject, workloadSubject } from '../url/subject';
import { useNavigationPages } from './navigation';
import { useTheme } from './theme';

interface Entry {
  icon: IconName;
  label: string;
  hint?: string;
  /** It is not on the map at the instant on show. */
  isAtOtherTime?: boolean;
  run(alternative: boolean): unknown;
}

const props = defineProps<{ clusters: readonly Cluster[] }>();
const emit = defineEmits<{ close: [] }>();
const [cluster, router, links, pages] = [useCluster(), useRouter(), useLinks(), useNavigationPages()];
const { toggle } = useTheme();
const text = ref('');
const active = ref(0);
const found = useApi('search', () => (text.value ? { text: text.value } : undefined), { topics: [] });
const known = useNames(() => text.value);

const commands = computed((): Entry[] => [
  ...pages.map(({ title, path, key }): Entry => {
    return { icon: 'forward', label: `Go to ${title}`, hint: `g ${key}`, run: () => router.push(links.to([path])) };
  }),
  ...props.clusters
    .filter(({ name }) => name !== cluster.name)
    .map(({ name }): Entry => ({
      icon: 'map',
      label: `Open cluster ${name}`,
      run: () => router.push(clusterPath(name)),
    })),
  ...(cluster.at ? [{ icon: 'clock', label: 'Back to live', hint: 'l', run: cluster.goLive } as const] : []),
  { icon: 'moon', label: 'Switch theme', run: toggle },
]);

function subjectOf({ kind, namespace, name }: SearchResults['items'][number]) {
  if (namespace === null) return nodeSubject(name);
  return kind === 'Pod' ? podSubject({ namespace, name }) : workloadSubject({ namespace, kind, name });
}

const placeOf = ({ kind, namespace }: SearchResults['items'][number]) => (namespace ? `${kind} in ${namespace}` : kind);

/** What the instant on show lacks opens on its own page, at a time when it existed. */
function entryAtOtherTime(item: Name): Entry {
  const subject = subjectOf(item);
  return {
    icon: subject.type,
    label: item.name,
    hint: `${placeOf(item)}, ${item.deleted ? `gone by ${formatDayAndClock(item.deleted.by)}` : 'at present'}`,
    isAtOtherTime: true,
    run: () => router.push(links.page(subject, { at: item.deleted?.lastSeenAt })),
  };
}

const entries = computed((): Entry[] => {
  const shown = found.data?.items ?? [];
  const keys = new Set(shown.map((item) => formatSubject(subjectOf(item))));
  const others = (known.data?.text === text.value ? known.data.items : []).filter(
    (item) => (item.deleted || cluster.at) && !keys.has(formatSubject(subjectOf(item))),
  );
  // A whole name beats the names that only contain it.
  const isShownWhole = known.data?.items.some((item) => item.exact && keys.has(formatSubject(subjectOf(item))));
  const first = isShownWhole ? [] : others.filter(({ exact }) => exact);
  return [
    ...first.map(entryAtOtherTime),
    ...shown.map((item) => {
      const subject = subjectOf(item);
      return {
        icon: subject.type,
        label: item.name,
        hint: placeOf(item),
        run: (page: boolean) => router.push(page ? links.page(subject) : links.onMap(subject)),
      };
    }),
    ...commands.value.filter(({ label }) => label.toLowerCase().includes(text.value.toLowerCase())),
    ...others.filter((item) => !first.includes(item)).map(entryAtOtherTime),
  ];
});

/** The history is slower to ask, so Enter waits for it only where a deleted namesake could come first. */
const searching = computed(() => {
  const isWhole = found.data?.items[0]?.name === text.value.split('/').at(-1);
  return found.loading || (known.loading && active.value === 0 && !isWhole);
});

// Enter may come before the answer to what was typed.
let afterAnswer: (() => void) | undefined;
watch(text, () => {
  active.value = 0;
  afterAnswer = undefined;
});
watch(searching, (isSearching) => isSearching || afterAnswer?.());

function run(entry: Entry | undefined, alternative: boolean) {
  if (!entry) return;
  entry.run(alternative);
  emit('close');
}

function enter({ shiftKey }: KeyboardEvent) {
  afterAnswer = () => run(entries.value[active.value], shiftKey);
  if (!searching.value) afterAnswer();
}

function move(step: number) {
  active.value = (active.value + step + entries.value.length) % entries.value.length || 0;
  document.getElementById(`palette-${active.value}`)?.scrollIntoView({ block: 'nearest' });
}
</script>

<template>
  <UiDialog label="Search" @close="emit('close')">
    <ListSearch
      v-model="text"
      label="Find a pod, node, workload or command"
      list="palette"
      :count="entries.length"
      :active="active"
      @move="move"
      @enter="enter"
    />
    <ul v-show="entries.length > 0" id="palette" role="listbox" aria-label="Results">
      <li
        v-for="(entry, index) in entries"
        :id="`palette-${index}`"
        :key="index"
        role="option"
        class="row"
        :aria-selected="index === active"
        @pointermove="active = index"
        @click="run(entry, $event.shiftKey)"
      >
        <UiIcon :name="entry.icon" class="faint" :size="14" />
        <span class="row texts">
          <span class="wrap">{{ entry.label }}</span>
          <span class="faint small wrap">{{ entry.hint }}</span>
        </span>
      </li>
    </ul>
    <p v-if="entries.length === 0" class="none faint wrap" role="status">
      {{ searching ? 'Searching' : ((found.error ?? known.error)?.message ?? `Nothing is named like “${text}”.`) }}
    </p>
    <p class="row foot faint small">
      <template v-if="entries[active]?.isAtOtherTime"
        ><kbd>Enter</kbd> Open its page, at a time when it existed</template
      >
      <template v-else><kbd>Enter</kbd> Show on the map <kbd>Shift Enter</kbd> Open its page</template>
      <span v-if="found.data && found.data.total > found.data.items.length" class="push">
        {{ found.data.items.length }} of {{ formatCount(found.data.total) }}
      </span>
    </p>
  </UiDialog>
</template>

<style scoped>
ul {
  max-height: min(372px, 55vh);
  padding: 6px;
  overflow-y: auto;
}
li {
  gap: 10px;
  min-height: 36px;
  padding: 4px 10px;
  border-radius: var(--radius);
  cursor: pointer;
}
li[aria-selected='true'] {
  background: var(--accent-tint);
}
/* A long name pushes its hint to a second line, since its end is what tells it from its siblings. */
.texts {
  flex: 1;
  flex-wrap: wrap;
  justify-content: space-between;
  gap: 0 10px;
  min-width: 0;
}
.none {
  padding: 24px 16px;
  text-align: center;
}
.foot {
  padding: 8px 16px;
  border-top: var(--hairline);
}
.foot kbd + kbd {
  margin-left: 8px;
}
</style>
