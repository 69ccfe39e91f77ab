<script setup lang="ts">
import { computed, ref, watch } from 'vue';
import { formatCount } from '@bayplan/format';
import { useApi } from '../data/use-api';
import ListSearch from '../ui/ListSearch.vue';
import UiButton from '../ui/UiButton.vue';
import UiDialog from '../ui/UiDialog.vue';
import UiIcon from '../ui/UiIcon.vue';
import { useTeam } from '../url/team';
import { choicesFor, isChosen, toggled, type Choice } from './choices';

const MAX_SHOWN = 100;

const emit = defineEmits<{ close: [] }>();
const team = useTeam();
const known = useApi('namespaces', () => ({}), { topics: [] });
// The address follows a tick later, and the list must not shift as names are ticked.
const pinned = { names: team.names, labels: team.labels };
const chosen = ref(pinned);
const [text, active] = [ref(''), ref(0)];

const offered = computed(() => choicesFor(known.data ?? { items: [], hasLabels: false }, text.value, pinned));
const choices = computed(() => (known.data || known.error ? offered.value.slice(0, MAX_SHOWN) : []));
const note = computed(() => {
  if (!known.data) return known.error?.message ?? 'Reading the namespaces';
  if (offered.value.length > MAX_SHOWN)
    return `${formatCount(offered.value.length - MAX_SHOWN)} more: type to find them.`;
  if (!known.data.hasLabels) return "There are no labels to choose by, since the cluster's Namespaces were not read.";
  return offered.value.length === 0 ? `Nothing is named like “${text.value}”.` : '';
});
watch(text, () => (active.value = 0));

function move(by: number) {
  active.value = (active.value + by + choices.value.length) % (choices.value.length || 1);
  document.getElementById(`team-${active.value}`)?.scrollIntoView({ block: 'nearest' });
}

function choose(choice: Choice | undefined) {
  if (!choice) return;
  chosen.value = toggled(chosen.value, choice);
  Object.assign(team, chosen.value);
  if (choice.type !== 'name') emit('close');
}

/** With the text selected, the next name can be typed at once. */
function enter({ target }: KeyboardEvent) {
  choose(choices.value[active.value]);
  if (target instanceof HTMLInputElement) target.select();
}
</script>

<template>
  <UiDialog label="Choose namespaces" @close="emit('close')">
    <ListSearch
      v-model="text"
      label="A name, or a label"
      placeholder="A name, or a label such as team=payments"
      list="team"
      :count="choices.length"
      :active="active"
      @move="move"
      @enter="enter"
    />
    <ul
      v-show="choices.length > 0"
      id="team"
      role="listbox"
      aria-label="Names and labels"
      aria-multiselectable="true"
      @mousedown.prevent
    >
      <li
        v-for="(choice, index) in choices"
        :id="`team-${index}`"
        :key="`${choice.type} ${choice.value}`"
        role="option"
        class="row"
        :class="{ active: index === active }"
        :aria-selected="isChosen(chosen, choice)"
        @pointermove="active = index"
        @click="choose(choice)"
      >
        <span class="tick" :class="choice.type"
          ><UiIcon v-if="isChosen(chosen, choice)" name="check" :size="12"
        /></span>
        <span class="wrap">{{ choice.value }}</span>
        <span class="push soft small truncate hint">{{ choice.hint }}</span>
      </li>
    </ul>
    <p v-if="note" class="note faint small wrap" role="status">{{ note }}</p>
    <p class="row foot faint small">
      <kbd>Enter</kbd> Tick a name, or take a label
      <UiButton class="push" @click="emit('close')">Done</UiButton>
    </p>
  </UiDialog>
</template>

<style scoped>
ul {
  max-height: min(420px, 55vh);
  padding: 6px;
  overflow-y: auto;
}
li {
  gap: 10px;
  min-height: 32px;
  padding: 4px 10px;
  border-radius: var(--radius);
  cursor: pointer;
}
.active {
  background: var(--accent-tint);
}
.tick {
  display: grid;
  flex: none;
  place-items: center;
  width: 16px;
  height: 16px;
  border: 1px solid var(--border-strong);
  border-radius: 50%;
  color: var(--accent);
}
.tick.name {
  border-radius: 4px;
}
.hint {
  max-width: 50%;
}
.note {
  padding: 8px 16px;
}
.foot {
  padding: 8px 16px;
  border-top: var(--hairline);
}
</style>
