<script setup lang="ts">
import UiIcon from './UiIcon.vue';

/** A dialog's field, whose keys move through a list. The list's options have the IDs `LIST-0`, `LIST-1` and so on. */
defineProps<{ label: string; placeholder?: string; list: string; count: number; active: number }>();
defineEmits<{ move: [by: number]; enter: [event: KeyboardEvent] }>();
const text = defineModel<string>({ required: true });
</script>

<template>
  <div class="row box">
    <UiIcon name="search" class="faint" />
    <input
      v-model.trim="text"
      role="combobox"
      :aria-label="label"
      :placeholder="placeholder ?? label"
      :aria-controls="list"
      :aria-expanded="count > 0"
      :aria-activedescendant="active < count ? `${list}-${active}` : undefined"
      maxlength="320"
      spellcheck="false"
      autocomplete="off"
      @keydown.down.prevent="$emit('move', 1)"
      @keydown.up.prevent="$emit('move', -1)"
      @keydown.enter.prevent="$emit('enter', $event)"
    />
  </div>
</template>

<style scoped>
.box {
  padding: 0 16px;
  border-bottom: var(--hairline);
}
input {
  flex: 1;
  min-width: 0;
  height: 48px;
  border: 0;
  outline: none;
  background: none;
  font-size: var(--text-lg);
}
input::placeholder {
  color: var(--text-faint);
}
</style>
