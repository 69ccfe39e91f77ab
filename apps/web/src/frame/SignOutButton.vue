<script setup lang="ts">
import { signOut, useCaller } from '../data/caller';
import UiButton from '../ui/UiButton.vue';

const caller = useCaller();
</script>

<template>
  <UiButton
    v-if="caller.data?.via === 'cookie'"
    variant="ghost"
    icon="leave"
    :label="`Sign out ${caller.data.name}`"
    @click="signOut"
  />
</template>
