<script setup lang="ts">
import type { SimulationStep } from '@bayplan/api/simulation';
import { ref } from 'vue';
import { useShortcuts } from '../frame/shortcuts';
import UiButton from '../ui/UiButton.vue';
import StepDialog from './StepDialog.vue';
import { describeStep } from './steps';
import type { Steps } from './use-what-if';

const props = defineProps<{ steps: Steps }>();
/** The position of the step in the dialog. A new one's is just past the end. */
const editing = ref<number>();
const add = () => (editing.value = props.steps.list.length);

function save(step: SimulationStep) {
  props.steps.set(props.steps.list.toSpliced(editing.value ?? 0, 1, step));
  editing.value = undefined;
}

useShortcuts({ a: add });
</script>

<template>
  <div class="steps">
    <header class="row">
      <h1>What if</h1>
      <UiButton
        v-if="steps.list.length + steps.unreadable.length > 0"
        class="push"
        variant="ghost"
        @click="steps.set([])"
      >
        Clear
      </UiButton>
      <span v-else class="push" />
      <UiButton icon="plus" aria-keyshortcuts="a" @click="add">Add a step</UiButton>
    </header>
    <ol v-if="steps.list.length > 0" aria-label="Steps">
      <li v-for="({ verb, object }, index) in steps.list.map(describeStep)" :key="index" class="row">
        <button type="button" class="row step" :title="`${verb} ${object}. Click to change.`" @click="editing = index">
          <span class="faint small figure">{{ index + 1 }}</span>
          <span class="truncate"
            ><span class="soft">{{ verb }}</span> {{ object }}</span
          >
        </button>
        <UiButton
          variant="ghost"
          icon="close"
          :label="`Remove: ${verb} ${object}`"
          @click="steps.set(steps.list.toSpliced(index, 1))"
        />
      </li>
    </ol>
    <slot />
    <StepDialog v-if="editing !== undefined" :step="steps.list[editing]" @save="save" @close="editing = undefined" />
  </div>
</template>

<style scoped>
.steps {
  display: flex;
  flex: none;
  flex-direction: column;
  gap: 8px;
  padding: 8px 16px 12px;
  border-bottom: var(--hairline);
}
h1 {
  font-size: var(--text-lg);
}
ol {
  display: grid;
  grid-template-columns: minmax(0, 1fr);
  gap: 4px;
  max-height: 140px;
  overflow-y: auto;
}
li {
  gap: 0;
  border-radius: var(--radius);
  background: var(--accent-tint);
}
.step {
  flex: 1;
  height: var(--control);
  padding-left: 10px;
  font-weight: 500;
}
</style>
