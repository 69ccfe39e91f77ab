<script setup lang="ts">
import StateMessage from '../ui/StateMessage.vue';
import UiButton from '../ui/UiButton.vue';
</script>

<template>
  <StateMessage state="empty" title="There is no such page">
    The link may have been cut short.
    <template #actions>
      <UiButton :to="$route.params['cluster'] ? { name: 'map' } : '/'">Go to the map</UiButton>
    </template>
  </StateMessage>
</template>
