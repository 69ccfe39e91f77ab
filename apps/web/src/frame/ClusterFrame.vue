<script setup lang="ts">
import type { Cluster } from '@bayplan/api/clusters';
import { useEventListener } from '@vueuse/core';
import { computed, ref, useTemplateRef, watch } from 'vue';
import { useRouter } from 'vue-router';
import { useCluster } from '../data/cluster';
import { CHECKING, reportDoubt } from '../data/freshness';
import { provideOverview, provideTeamOverview } from '../data/overview';
import { counted, sentence } from '@bayplan/format';
import TimeScrubber from '../time/TimeScrubber.vue';
import StateMessage from '../ui/StateMessage.vue';
import UiButton from '../ui/UiButton.vue';
import WorkProgress from '../ui/WorkProgress.vue';
import { useLinks } from '../url/links';
import ClusterNotices from './ClusterNotices.vue';
import CommandPalette from './CommandPalette.vue';
import { useNavigationPages } from './navigation';
import ShortcutHelp from './ShortcutHelp.vue';
import { useShortcuts } from './shortcuts';
import TopBar from './TopBar.vue';
import UpgradeNotices from './UpgradeNotices.vue';
import VerdictBar from './VerdictBar.vue';

defineProps<{ clusters: readonly Cluster[] }>();
const [cluster, router, links] = [useCluster(), useRouter(), useLinks()];
const overview = provideOverview();
const ofTeam = provideTeamOverview(overview);
const main = useTemplateRef('main');
const dialog = ref<'palette' | 'help'>();

const unread = computed(
  () => !cluster.at && !overview.data && cluster.status.lastContactAt === null && cluster.status.state !== 'live',
);
// Such as an alert's link that has outlived the history.
const unrecorded = computed(() => (cluster.at && overview.error?.status === 400 ? overview.error.message : undefined));
const timeless = computed(() => Boolean(cluster.timeProblem ?? unrecorded.value));
reportDoubt(() => (timeless.value ? CHECKING : undefined));
const failure = computed(() =>
  unread.value || unrecorded.value || overview.loading ? undefined : overview.error?.message,
);
// A gap is known only once the cluster has been lost, which may be after its instant was opened.
watch(
  () => cluster.status.state,
  () => cluster.at && overview.reload(),
);

useShortcuts({
  '/': () => (dialog.value = 'palette'),
  '?': () => (dialog.value = 'help'),
  l: cluster.goLive,
  ...Object.fromEntries(useNavigationPages().map(({ key, path }) => [`g ${key}`, () => router.push(links.to([path]))])),
});
useEventListener('keydown', (event) => {
  if (event.key !== 'k' || !(event.metaKey || event.ctrlKey)) return;
  event.preventDefault();
  dialog.value = 'palette';
});
</script>

<template>
  <div class="frame" :class="{ past: cluster.at }">
    <header>
      <button type="button" class="skip" @click="main?.focus()">Skip to the content</button>
      <TopBar :clusters="clusters" :timeless="timeless" @search="dialog = 'palette'" @help="dialog = 'help'" />
      <ClusterNotices :unread="unread" :failure="failure" />
      <div
        v-if="!cluster.timeProblem && (overview.data || !(unread || overview.error))"
        class="verdict"
        :aria-busy="overview.loading"
      >
        <VerdictBar v-if="overview.data" :overview="(!ofTeam.error && ofTeam.data) || overview.data" />
      </div>
      <div v-if="cluster.at && overview.progress" class="row small soft replay" role="status">
        <WorkProgress :progress="overview.progress" />
        <UiButton class="push" @click="cluster.goLive()">Cancel</UiButton>
      </div>
      <UpgradeNotices v-if="overview.data && !timeless" :upgrades="overview.data.upgrades" />
    </header>
    <main ref="main" tabindex="-1">
      <StateMessage v-if="cluster.timeProblem" state="error" title="The time in this address cannot be shown">
        {{ cluster.timeProblem }}
        <template #actions><UiButton variant="primary" @click="cluster.goLive()">Show the present</UiButton></template>
      </StateMessage>
      <StateMessage
        v-else-if="unread && cluster.status.state === 'stale'"
        state="stale"
        title="This cluster cannot be read"
      >
        {{ sentence(cluster.status.staleReason) }} Bayplan keeps trying, and <code>bayplan doctor</code> checks its
        access.
      </StateMessage>
      <StateMessage v-else-if="unread" state="syncing" :title="`Reading ${cluster.name}`">
        {{ counted(cluster.status.nodes, 'node') }} and {{ counted(cluster.status.pods, 'pod') }} so far. Nothing is
        shown until the picture is whole.
      </StateMessage>
      <StateMessage v-else-if="unrecorded" state="empty" title="This instant is not in the history">
        {{ unrecorded }}
        <template #actions><UiButton variant="primary" @click="cluster.goLive()">Show the present</UiButton></template>
      </StateMessage>
      <RouterView v-else />
    </main>
    <TimeScrubber v-if="cluster.status.origin !== 'file'" />
    <CommandPalette v-if="dialog === 'palette'" :clusters="clusters" @close="dialog = undefined" />
    <ShortcutHelp v-if="dialog === 'help'" @close="dialog = undefined" />
  </div>
</template>

<style scoped>
.replay {
  padding: 5px 16px 5px 19px;
  border-bottom: var(--hairline);
}
.frame {
  display: flex;
  flex-direction: column;
  height: 100%;
}
/* It keeps its place while it is loading, so that the page below stays still. */
.verdict {
  display: grid;
  grid-template-columns: minmax(0, 1fr);
  min-height: 44px;
  border-bottom: var(--hairline);
  background: var(--surface);
}
/* A frame around everything, so that the past is never taken for the present. */
.past::after {
  position: fixed;
  z-index: 10;
  inset: 0;
  border: 2px solid var(--accent);
  content: '';
  pointer-events: none;
}
.skip {
  position: absolute;
  z-index: 20;
  top: 8px;
  left: 8px;
  padding: 4px 12px;
  border-radius: var(--radius);
  background: var(--raised);
  translate: 0 -48px;
}
.skip:focus {
  translate: none;
}
</style>
