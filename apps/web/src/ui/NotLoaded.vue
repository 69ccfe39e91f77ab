<script setup lang="ts">
import StateMessage from './StateMessage.vue';
import UiButton from './UiButton.vue';

defineOptions({ inheritAttrs: false });
const reload = () => location.reload();
</script>

<template>
  <StateMessage state="error" title="This part of the dashboard did not load">
    Bayplan cannot be reached, or has just been upgraded.
    <template #actions><UiButton @click="reload">Reload</UiButton></template>
  </StateMessage>
</template>
