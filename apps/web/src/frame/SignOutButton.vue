<script setup lang="ts">
import { signOut, useCaller } from '../data/caller';
import { useAction } from '../data/use-action';
import UiButton from '../ui/UiButton.vue';
import UiDialog from '../ui/UiDialog.vue';
import UiNote from '../ui/UiNote.vue';
import CallerName from './CallerName.vue';

const caller = useCaller();
const leave = useAction<void>(signOut);
</script>

<template>
  <CallerName v-if="caller.data?.name" :name="caller.data.name" :role-name="caller.data.role" />
  <UiButton
    v-if="caller.data?.via === 'cookie'"
    variant="ghost"
    icon="leave"
    :label="`Sign out ${caller.data.name}`"
    :aria-busy="leave.busy"
    @click="leave.run()"
  />
  <UiDialog v-if="leave.error" label="You are still signed in" @close="leave.error = ''">
    <div class="stack failure">
      <h2>You are still signed in</h2>
      <UiNote severity="warning" role="alert">{{ leave.error }}</UiNote>
      <p class="soft">
        Only Bayplan can end a sign-in. On a shared computer, clear this site's cookies before you leave.
      </p>
      <p class="row">
        <UiButton class="push" @click="leave.error = ''">Close</UiButton>
        <UiButton variant="primary" @click="leave.run()">Try again</UiButton>
      </p>
    </div>
  </UiDialog>
</template>

<style scoped>
.failure {
  gap: 12px;
  padding: 16px;
}
h2 {
  font-size: var(--text-lg);
}
</style>
