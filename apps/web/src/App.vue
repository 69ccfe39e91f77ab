<script setup lang="ts">
import { useEventListener } from '@vueuse/core';
import { ref } from 'vue';
import { SIGNED_OUT } from './data/api';
import SignInPage from './pages/SignInPage.vue';

const signedOut = ref(false);
useEventListener(window, SIGNED_OUT, () => (signedOut.value = true));
</script>

<template>
  <SignInPage v-if="signedOut" />
  <RouterView v-else />
</template>
