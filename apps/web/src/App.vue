<script setup lang="ts">
import { useEventListener } from '@vueuse/core';
import { ref } from 'vue';
import { FORBIDDEN, SIGNED_OUT } from './data/api';
import { refusalOfCaller } from './data/caller';
import SignInPage from './pages/SignInPage.vue';

const signedOut = ref(false);
useEventListener(window, SIGNED_OUT, () => (signedOut.value = true));

const refusal = ref<string>();
let isChecking = false;
useEventListener(window, FORBIDDEN, async () => {
  if (isChecking || refusal.value) return;
  isChecking = true;
  refusal.value = await refusalOfCaller();
  isChecking = false;
});
</script>

<template>
  <SignInPage v-if="signedOut || refusal" :refusal="refusal" />
  <RouterView v-else />
</template>
