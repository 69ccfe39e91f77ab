<script setup lang="ts" generic="Item">
import { computed } from 'vue';
import { formatCount } from '@bayplan/format';
import { useShownCount } from '../url/query';
import UiButton from './UiButton.vue';

/** Hands its slot the start of a list that may run to thousands, and more of it on demand. */
const props = defineProps<{
  /** Names the list in the URL. */
  name: string;
  items: readonly Item[];
  count: number;
  /** Where the items are themselves only the start of the list. */
  total?: number;
}>();
defineSlots<{ default(props: { shown: readonly Item[] }): unknown }>();

const STEP = 100;
const wanted = useShownCount(props.name, props.count);
const shown = computed(() => props.items.slice(0, wanted.value));
</script>

<template>
  <slot :shown="shown" />
  <p v-if="shown.length < (total ?? items.length)" class="row">
    <UiButton v-if="shown.length < items.length" @click="wanted += STEP"
      >Show {{ Math.min(STEP, items.length - shown.length) }} more</UiButton
    >
    <span class="faint small">{{ formatCount(shown.length) }} of {{ formatCount(total ?? items.length) }}</span>
  </p>
</template>
