<script setup lang="ts">
import { computed, ref } from 'vue';
import { later } from '../ui/later';
import UiIcon from '../ui/UiIcon.vue';
import { useTeam } from '../url/team';
import { describeChosen } from './choices';

const TeamDialog = later(() => import('./TeamDialog.vue'));

defineProps<{ /** For a crowded bar, where what is chosen takes the place of the title. */ compact?: boolean }>();
const team = useTeam();
const shown = computed(() => describeChosen(team));
const isOpen = ref(false);
</script>

<template>
  <span class="team">
    <button
      type="button"
      class="field row"
      :class="{ chosen: team.isChosen, compact }"
      :title="team.isChosen ? shown : undefined"
      aria-haspopup="dialog"
      :aria-label="`Namespaces: ${shown}`"
      @click="isOpen = true"
    >
      <span v-if="!(compact && team.isChosen)" class="faint">Namespaces</span>
      <span class="truncate value">{{ shown }}</span>
      <UiIcon name="down" :size="12" class="faint" />
    </button>
    <TeamDialog v-if="isOpen" @close="isOpen = false" />
  </span>
</template>

<style scoped>
.team {
  display: inline-flex;
}
button {
  gap: 6px;
  white-space: nowrap;
  cursor: pointer;
}
.chosen {
  border-color: var(--accent);
}
.value {
  max-width: min(200px, 40vw);
  font-weight: 500;
}
.compact .value {
  max-width: 110px;
}
</style>
