<script setup lang="ts">
import type { Overview } from '@bayplan/api/map';
import { computed } from 'vue';
import { formatCount } from '@bayplan/format';
import { sumOf } from '@bayplan/common';
import RiskRows from '../findings/RiskRows.vue';
import { describeChosen } from '../team/choices';
import StateMessage from '../ui/StateMessage.vue';
import { useLinks } from '../url/links';
import { useTeam } from '../url/team';

const props = defineProps<{ overview: Overview }>();
const [links, team] = [useLinks(), useTeam()];
const total = computed(() => sumOf(Object.values(props.overview.severities), (count) => count));
</script>

<template>
  <section class="worst" aria-label="Findings">
    <header class="row">
      <h2 class="truncate">Findings{{ team.isChosen ? ` in ${describeChosen(team)}` : '' }}</h2>
      <span class="faint">{{ formatCount(total) }}</span>
      <RouterLink v-if="total > 0" class="push link small" :to="links.to(['findings'])">See all</RouterLink>
    </header>
    <div v-if="total + overview.total > 0" class="list">
      <RiskRows :risks="overview" on-map />
    </div>
    <StateMessage v-else-if="overview.narrowedTo?.namespaces.length === 0" state="empty" title="No such namespace" />
    <StateMessage v-else state="good" title="No findings">No rule has anything to report.</StateMessage>
  </section>
</template>

<style scoped>
.worst {
  display: flex;
  flex: 1;
  flex-direction: column;
  min-height: 0;
}
header {
  flex: none;
  height: 45px;
  padding: 0 16px;
  border-bottom: var(--hairline);
}
.link {
  flex: none;
}
.list {
  padding: 8px 16px;
  overflow-y: auto;
}
</style>
