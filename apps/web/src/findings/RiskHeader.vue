<script setup lang="ts">
import { MAX_RISKS, FIRST_SCREEN_ITEMS } from '@bayplan/api/risk-limits';
import { computed, ref } from 'vue';
import { counted } from '@bayplan/format';
import { useApi } from '../data/use-api';
import UiButton from '../ui/UiButton.vue';
import UiNote from '../ui/UiNote.vue';
import UiSection from '../ui/UiSection.vue';
import { useLinks } from '../url/links';
import { useTeam } from '../url/team';
import { whatIfLink } from '../what-if/steps';
import RiskRows from './RiskRows.vue';

/** Above the list of findings: the first screen, or the one item that has been opened. */
const props = defineProps<{
  risk: string;
  /** The reader came for a filtered list, and wants it in view. */
  isNarrowed: boolean;
}>();
const [links, team] = [useLinks(), useTeam()];

const SET_APART = new Map([
  [
    'managed',
    { title: 'Managed by the provider', why: 'The provider installs these workloads, and undoes changes to them.' },
  ],
  [
    'placeholders',
    { title: 'Placeholders', why: 'Their priority is negative: they hold room, and are meant to give way.' },
  ],
]);

const showsAll = ref(false);
const risks = useApi(
  'risks',
  () => ({ ...team.filter, limit: showsAll.value || props.risk ? MAX_RISKS : FIRST_SCREEN_ITEMS }),
  { topics: ['objects', 'findings'], intervalMs: 2000 },
);
const item = computed(() => risks.data?.items.find(({ id }) => id === props.risk));
const opened = computed(() => item.value ?? SET_APART.get(props.risk));
</script>

<template>
  <UiSection
    v-if="risk"
    class="card"
    :title="opened?.title ?? (risks.data && !risks.loading ? 'This item is gone' : 'One item')"
  >
    <UiNote v-if="opened" :severity="item?.severity ?? 'info'">{{ opened.why }}</UiNote>
    <p v-else-if="risks.data && !risks.loading" class="soft">
      Its findings have ended, or have become part of another item. That need not be good news.
    </p>
    <p class="row links">
      <RouterLink
        v-if="item?.domain && item.tier === 'one-failure'"
        class="link"
        :to="whatIfLink(links, { type: `lose-${item.domain.type}`, name: item.domain.name })"
        >See what losing that {{ item.domain.type }} would do</RouterLink
      >
      <RouterLink class="link" :to="links.to(['findings'])">All findings</RouterLink>
    </p>
  </UiSection>
  <UiSection v-else-if="!isNarrowed && risks.data?.total" class="card" title="Take these first">
    <template #actions>
      <RouterLink class="link small" :to="links.to(['plan'])">Plan the fixes together</RouterLink>
    </template>
    <RiskRows :risks="risks.data" />
    <p v-if="!showsAll && risks.data.total > risks.data.items.length">
      <UiButton @click="showsAll = true"
        >Show {{ counted(risks.data.total - risks.data.items.length, 'more item') }}</UiButton
      >
    </p>
  </UiSection>
</template>

<style scoped>
.links {
  flex-wrap: wrap;
  gap: 4px 20px;
}
</style>
