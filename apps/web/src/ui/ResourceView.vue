<script setup lang="ts" generic="T">
import { doubt } from '../data/freshness';
import type { Resource } from '../data/resource';
import { formatInstant } from '../local-time';
import { provideResource } from './as-of';
import StateMessage from './StateMessage.vue';
import UiButton from './UiButton.vue';
import WorkProgress from './WorkProgress.vue';

/** Shows its slot once there is data, and otherwise why there is none. */
const props = defineProps<{
  resource: Resource<T>;
  /** As in "Loading the map". */ what: string;
  /** In place of that, as in "Planning". */ doing?: string;
}>();
defineSlots<{
  default(props: { data: T }): unknown;
  /** What it would tell, until it is asked for. */ offer?(): unknown;
}>();
provideResource(() => props.resource);
</script>

<template>
  <p v-if="resource.datedAt" class="dated faint small">
    Asked {{ formatInstant(resource.datedAt) }}, and not kept up to date in a cluster this large.
    <button type="button" class="link" @click="resource.reload()">Ask again</button>
  </p>
  <slot v-if="resource.data !== undefined" :data="resource.data" />
  <StateMessage
    v-else-if="resource.halt"
    state="empty"
    :title="resource.halt === 'cancelled' ? 'Cancelled' : 'Not worked out yet'"
  >
    <template v-if="resource.halt === 'unasked'" #default>
      <slot name="offer" /> In a cluster this large, that can take a minute or more.
    </template>
    <template #actions
      ><UiButton variant="primary" @click="resource.reload()">Work out {{ what }}</UiButton></template
    >
  </StateMessage>
  <StateMessage v-else-if="resource.progress" state="syncing" :title="doing ?? `Working out ${what}`">
    <WorkProgress :progress="resource.progress" />
    <template #actions><UiButton @click="resource.cancel()">Cancel</UiButton></template>
  </StateMessage>
  <StateMessage v-else-if="!resource.error && doubt?.kind === 'offline'" state="stale" :title="`Waiting for ${what}`">
    It will be shown when Bayplan answers.
  </StateMessage>
  <StateMessage v-else-if="!resource.error" class="late" state="syncing" :title="doing ?? `Loading ${what}`" />
  <StateMessage v-else-if="resource.error.status === 404" state="empty" title="Not found">
    {{ resource.error.message }}
  </StateMessage>
  <StateMessage v-else-if="[401, 403].includes(resource.error.status)" state="forbidden" title="Not allowed">
    {{ resource.error.message }}
  </StateMessage>
  <StateMessage v-else :state="resource.error.status === 0 ? 'stale' : 'error'" :title="`Could not load ${what}`">
    {{ resource.error.message }}
    <template #actions><UiButton @click="resource.reload()">Try again</UiButton></template>
  </StateMessage>
</template>

<style scoped>
/* A quick answer shows no spinner. */
.late {
  animation: appear 0.3s step-end;
}
@keyframes appear {
  from {
    visibility: hidden;
  }
}
</style>
