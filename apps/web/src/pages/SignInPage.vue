<script setup lang="ts">
import { computed, ref } from 'vue';
import { returningHere, signIn, signOut, takeProviderSignOut, useSignInWays } from '../data/caller';
import { useAction } from '../data/use-action';
import UiButton from '../ui/UiButton.vue';
import UiNote from '../ui/UiNote.vue';

/** A refusal is for somebody who is signed in, and may see nothing. */
defineProps<{ refusal?: string }>();

const ways = useSignInWays();
const provider = computed(() => ways.data?.provider);
const providerSignOut = takeProviderSignOut();
const token = ref('');
const submit = useAction(signIn);
const leave = useAction<void>(signOut);
const failure = computed(() => leave.error || ways.error?.message || ways.data?.failure);
</script>

<template>
  <main>
    <div class="card stack" :aria-busy="ways.loading">
      <img src="/favicon.svg" alt="" />
      <h1>{{ refusal ? 'You have no access yet' : 'Sign in to Bayplan' }}</h1>
      <template v-if="refusal">
        <p class="wrap">{{ refusal }}</p>
        <p class="soft">Ask whoever runs Bayplan to give one of your groups access, and then reload this page.</p>
      </template>
      <p v-else-if="provider && providerSignOut" class="soft wrap">
        You are signed out of Bayplan. On a shared computer, or to use another account,
        <a class="link" :href="providerSignOut">sign out of {{ provider.name }} too</a>.
      </p>
      <UiNote v-if="failure" severity="critical" role="alert">{{ failure }}</UiNote>
      <template v-if="provider">
        <UiButton class="provider" variant="primary" :href="returningHere(provider.url)">
          {{ refusal ? 'Sign in again' : 'Sign in' }} with {{ provider.name }}
        </UiButton>
        <UiButton v-if="refusal" @click="leave.run()">Sign out</UiButton>
      </template>
      <form
        v-if="ways.data?.tokens"
        class="stack"
        :class="{ second: provider || refusal }"
        @submit.prevent="submit.run(token)"
      >
        <label class="stack token">
          <span class="soft">Token</span>
          <input
            v-model="token"
            :autofocus="!provider && !refusal"
            class="field"
            type="password"
            autocomplete="current-password"
            required
          />
        </label>
        <UiNote v-if="submit.error" severity="critical" role="alert">{{ submit.error }}</UiNote>
        <UiButton :variant="provider ? 'plain' : 'primary'" type="submit">
          {{ provider ? 'Sign in with the token' : 'Sign in' }}
        </UiButton>
        <p class="faint small">Whoever runs Bayplan makes tokens with <code>bayplan token</code>.</p>
      </form>
      <p v-if="ways.data?.proxy && !refusal" class="soft">For single sign-on, open Bayplan through its proxy.</p>
      <p v-else-if="ways.data && !ways.data.tokens && !provider && !refusal" class="soft">
        No way to sign in is configured. Ask whoever runs Bayplan.
      </p>
    </div>
  </main>
</template>

<style scoped>
main {
  display: grid;
  place-items: center;
  padding: 16px;
}
.card {
  gap: 16px;
  width: min(400px, 100%);
  padding: 24px;
}
form {
  gap: 16px;
}
.second {
  padding-top: 16px;
  border-top: var(--hairline);
}
.card .provider {
  height: auto;
  min-height: var(--control);
  white-space: normal;
  text-align: center;
  overflow-wrap: anywhere;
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
