<script setup lang="ts">
import { ref } from 'vue';
import { signIn } from '../data/caller';
import { useAction } from '../data/use-action';
import UiButton from '../ui/UiButton.vue';
import UiNote from '../ui/UiNote.vue';

const token = ref('');
const submit = useAction(signIn);
</script>

<template>
  <main>
    <form class="card stack" @submit.prevent="submit.run(token)">
      <img src="/favicon.svg" alt="" />
      <h1>Sign in to Bayplan</h1>
      <label class="stack token">
        <span class="soft">Token</span>
        <input v-model="token" class="field" type="password" autocomplete="current-password" required autofocus />
      </label>
      <UiNote v-if="submit.error" severity="critical" role="alert">{{ submit.error }}</UiNote>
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
  padding: 16px;
}
form {
  gap: 16px;
  width: min(360px, 100%);
  padding: 24px;
}
img {
  width: 32px;
}
h1 {
  font-size: var(--text-xl);
}
.token {
  gap: 4px;
}
</style>
