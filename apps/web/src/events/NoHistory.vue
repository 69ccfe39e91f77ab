<script setup lang="ts">
import StateMessage from '../ui/StateMessage.vue';

defineProps<{ /** As in "A file has no timeline". */ what: string }>();
</script>

<template>
  <StateMessage state="empty" :title="`A file has no ${what}`">
    It holds one instant. Run <code>bayplan serve</code> against the cluster to record what changes.
  </StateMessage>
</template>
