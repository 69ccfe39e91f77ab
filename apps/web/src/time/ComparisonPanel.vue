<script setup lang="ts">
import type { Diff } from '@bayplan/api/history';
import { useRouter } from 'vue-router';
import { sumOf } from '@bayplan/common';
import type { Resource } from '../data/resource';
import { formatInstant } from '../local-time';
import { formatCount, formatDuration } from '@bayplan/format';
import ResourceView from '../ui/ResourceView.vue';
import SeverityGlyph from '../ui/SeverityGlyph.vue';
import StateMessage from '../ui/StateMessage.vue';
import UiButton from '../ui/UiButton.vue';
import UiIcon from '../ui/UiIcon.vue';
import UiTag from '../ui/UiTag.vue';
import { useLinks } from '../url/links';
import { patchQuery } from '../url/query';
import { nodeSubject, podSubject, workloadSubject } from '../url/subject';

defineProps<{ diff: Resource<Diff> }>();
const [router, links] = [useRouter(), useLinks()];

const ICONS = { added: 'plus', removed: 'minus', moved: 'forward', changed: 'compare' } as const;

/** What has gone can only be shown as it was. */
function linkTo({ kind, namespace, name, change }: Diff['items'][number], from: string) {
  const named = { namespace: namespace ?? '', kind, name };
  const subject = kind === 'Node' ? nodeSubject(name) : kind === 'Pod' ? podSubject(named) : workloadSubject(named);
  return links.onMap(subject, change === 'removed' ? { at: from, since: undefined } : {});
}

const totalOf = ({ counts }: Diff) => sumOf(Object.values(counts), (count) => count);
</script>

<template>
  <section class="comparison" aria-label="Comparison">
    <header class="row">
      <h2>
        What changed{{ diff.data && ` in ${formatDuration(Date.parse(diff.data.to) - Date.parse(diff.data.from))}` }}
      </h2>
      <UiButton
        class="push"
        variant="ghost"
        icon="close"
        label="Stop comparing"
        @click="patchQuery(router, { since: undefined })"
      />
    </header>
    <ResourceView v-slot="{ data }" :resource="diff" what="the differences">
      <div class="body stack">
        <p class="faint small">Since {{ formatInstant(data.from) }}</p>
        <p v-for="gap in data.gaps" :key="gap.from" class="row soft small">
          <SeverityGlyph severity="info" decorative />
          One side is the last known state: nothing was observed from {{ formatInstant(gap.from) }}.
        </p>
        <StateMessage
          v-if="data.items.length === 0"
          state="empty"
          :title="data.gaps.length > 0 ? 'Nothing is known to differ' : 'Nothing differs'"
        />
        <p v-else class="row counts">
          <template v-for="(count, change) in data.counts" :key="change">
            <UiTag v-if="count > 0">{{ formatCount(count) }} {{ change }}</UiTag>
          </template>
        </p>
        <p v-if="data.next" class="faint small">
          This list and the map show the first {{ formatCount(data.items.length) }} of {{ formatCount(totalOf(data)) }}.
          Choose a namespace or a shorter time.
        </p>
        <ul>
          <li v-for="item in data.items" :key="`${item.kind} ${item.namespace} ${item.name} ${item.change}`">
            <RouterLink class="small" :to="linkTo(item, data.from)">
              <UiIcon :name="ICONS[item.change]" :size="14" class="faint" />
              <span class="wrap"
                >{{ item.message }} <span v-if="item.removal" class="faint why">{{ item.removal.message }}</span></span
              >
            </RouterLink>
          </li>
        </ul>
      </div>
    </ResourceView>
  </section>
</template>

<style scoped>
.comparison :deep(.dated) {
  padding: 12px 16px 0;
}
.comparison {
  display: flex;
  flex: 1;
  flex-direction: column;
  min-height: 0;
}
header {
  flex: none;
  height: 45px;
  padding: 0 8px 0 16px;
  border-bottom: var(--hairline);
}
.body {
  flex: 1;
  padding: 12px 16px;
  overflow-y: auto;
}
.counts {
  flex-wrap: wrap;
  gap: 4px;
}
ul {
  margin: 0 -8px;
}
a {
  display: flex;
  gap: 8px;
  padding: 5px 8px;
  border-radius: var(--radius);
}
a:hover {
  background: var(--hover);
}
.why {
  display: block;
}
a svg {
  margin-top: 2px;
}
</style>
