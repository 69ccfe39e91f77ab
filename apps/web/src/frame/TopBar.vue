<script setup lang="ts">
import type { Cluster } from '@bayplan/api/clusters';
import { computed, useTemplateRef, watch } from 'vue';
import { useRoute, useRouter } from 'vue-router';
import { useCluster } from '../data/cluster';
import UiButton from '../ui/UiButton.vue';
import UiIcon from '../ui/UiIcon.vue';
import UiSelect from '../ui/UiSelect.vue';
import { clusterPath, useLinks } from '../url/links';
import ModeBadge from './ModeBadge.vue';
import { useNavigationPages } from './navigation';
import SignOutButton from './SignOutButton.vue';
import { useTheme } from './theme';

const props = defineProps<{ clusters: readonly Cluster[] }>();
defineEmits<{ search: []; help: [] }>();
const [cluster, route, router, links] = [useCluster(), useRoute(), useRouter(), useLinks()];
const { theme, toggle } = useTheme();
const pages = useNavigationPages();
const section = computed(() => pages.find(({ name }) => name === (route.meta.section ?? route.name)));
const options = computed(() => props.clusters.map(({ name }) => ({ value: name, label: name })));

// On a phone the pages do not all fit. `scrollIntoView` would also move where Tab starts.
const nav = useTemplateRef('nav');
watch(
  [nav, section],
  () =>
    nav.value?.scrollTo({ left: (nav.value.querySelector<HTMLElement>('.current')?.offsetLeft ?? 0) - innerWidth / 2 }),
  {
    flush: 'post',
  },
);

const switchTo = (name: string) => router.push(clusterPath(name, section.value?.path ?? 'map'));
</script>

<template>
  <div class="bar row">
    <RouterLink to="/" class="row brand" aria-label="Bayplan">
      <img src="/favicon.svg" alt="" width="20" height="20" /><span class="roomy">Bayplan</span>
    </RouterLink>
    <span class="slash" aria-hidden="true" />
    <UiSelect
      v-if="clusters.length > 1"
      label="Cluster"
      hide-label
      :options="options"
      :model-value="cluster.name"
      @update:model-value="switchTo"
    />
    <span v-else class="truncate name" :title="cluster.name">{{ cluster.name }}</span>
    <ModeBadge />
    <nav ref="nav" class="row" aria-label="Pages">
      <RouterLink
        v-for="page in pages"
        :key="page.name"
        :to="links.to([page.path])"
        :class="{ current: page === section }"
      >
        {{ page.title }}
      </RouterLink>
    </nav>
    <button type="button" class="field row push search" aria-label="Search" @click="$emit('search')">
      <UiIcon name="search" :size="14" /><span class="roomy">Search</span><kbd class="push roomy">/</kbd>
    </button>
    <div class="tools">
      <UiButton class="roomy" variant="ghost" icon="keyboard" label="Keyboard shortcuts" @click="$emit('help')" />
      <UiButton
        variant="ghost"
        :icon="theme === 'dark' ? 'sun' : 'moon'"
        :label="`Switch to the ${theme === 'dark' ? 'light' : 'dark'} theme`"
        @click="toggle"
      />
      <SignOutButton />
    </div>
  </div>
</template>

<style scoped>
.bar {
  min-height: 44px;
  padding: 0 8px 0 16px;
  border-bottom: var(--hairline);
  background: var(--surface);
}
.brand {
  flex: none;
  font-weight: 600;
}
.slash {
  height: 16px;
  margin: 0 2px;
  border-left: 1px solid var(--border-strong);
  rotate: 15deg;
}
.name {
  max-width: 200px;
  font-weight: 500;
}
nav {
  flex: none;
  gap: 2px;
  margin-left: 12px;
}
nav a {
  padding: 4px 10px;
  border-radius: var(--radius);
  color: var(--text-faint);
  font-weight: 500;
  white-space: nowrap;
}
nav a:hover,
nav .current {
  color: var(--text);
}
nav .current {
  background: var(--hover);
}
.search {
  flex: 0 1 220px;
  color: var(--text-faint);
}
.tools {
  display: flex;
}
@media (width < 1100px) {
  .bar {
    flex-wrap: wrap;
    row-gap: 6px;
    padding-block: 8px 6px;
  }
  .bar .roomy {
    display: none;
  }
  .name {
    flex: 1 1 0;
    max-width: max-content;
  }
  .search {
    flex: none;
  }
  nav {
    order: 1;
    width: 100%;
    margin-left: -8px;
    overflow-x: auto;
  }
}
</style>
