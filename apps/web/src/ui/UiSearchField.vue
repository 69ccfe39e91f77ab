<script setup lang="ts">
import { watchDebounced } from '@vueuse/core';
import { ref, watch } from 'vue';

defineProps<{ label: string; placeholder?: string }>();
/** Follows what is typed after a pause, so that it can be bound straight to the URL. */
const model = defineModel<string>({ required: true });
const typed = ref(model.value);

watch(model, (value) => value !== typed.value.trim() && (typed.value = value));
watchDebounced(typed, (value) => (model.value = value.trim()), { debounce: 250 });
</script>

<template>
  <input
    v-model="typed"
    class="field"
    type="search"
    spellcheck="false"
    autocomplete="off"
    :aria-label="label"
    :placeholder="placeholder ?? label"
  />
</template>
