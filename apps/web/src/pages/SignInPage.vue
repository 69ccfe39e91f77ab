<script setup lang="ts">
import { ref } from 'vue';
import { ApiError } from '../data/api';
import { signIn } from '../data/caller';
import SeverityGlyph from '../ui/SeverityGlyph.vue';
import UiButton from '../ui/UiButton.vue';

const token = ref('');
const problem = ref<string>();

async function submit() {
  problem.value = undefined;
  try {
    await signIn(token.value);
  } catch (error) {
    if (!(error instanceof ApiError)) throw error;
    problem.value = error.message;
  }
}
</script>

<template>
  <main>
    <form class="card stack" @submit.prevent="submit">
      <img src="/favicon.svg" alt="" width="32" height="32" />
      <h1>Sign in to Bayplan</h1>
      <label class="stack token">
        <span class="soft">Token</span>
        <input v-model="token" class="field" type="password" autocomplete="current-password" required autofocus />
      </label>
      <p v-if="problem" class="row" role="alert"><SeverityGlyph severity="critical" decorative />{{ problem }}</p>
      <UiButton variant="primary" type="submit">Sign in</UiButton>
      <p class="faint small">
        Whoever runs Bayplan makes tokens with <code>bayplan token</code>. With single sign-on, open Bayplan through its
        proxy instead.
      </p>
    </form>
  </main>
</template>

<style scoped>
main {
  display: grid;
  place-items: center;
  min-height: 100dvh;
  padding: 16px;
}
form {
  gap: 16px;
  width: min(360px, 100%);
  padding: 24px;
}
h1 {
  font-size: 18px;
}
.token {
  gap: 4px;
}
button {
  justify-content: center;
}
</style>
