<script setup lang="ts">
import { watchEffect } from 'vue';
import { useRoute, useRouter } from 'vue-router';
import { useClusters } from '../data/clusters';
import ResourceView from '../ui/ResourceView.vue';
import StateMessage from '../ui/StateMessage.vue';
import { clusterPath } from '../url/links';

const [route, router] = [useRoute(), useRouter()];
const clusters = useClusters();

watchEffect(() => {
  const [first] = clusters.data ?? [];
  if (first) void router.replace({ path: clusterPath(first.name, 'map'), query: route.query });
});
</script>

<template>
  <main>
    <ResourceView v-slot="{ data }" :resource="clusters" what="the clusters">
      <StateMessage v-if="data.length === 0" state="empty" title="There is no cluster to show" />
    </ResourceView>
  </main>
</template>
