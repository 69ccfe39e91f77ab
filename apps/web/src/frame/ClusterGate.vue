<script setup lang="ts">
import { computed } from 'vue';
import { useClusters } from '../data/clusters';
import ResourceView from '../ui/ResourceView.vue';
import StateMessage from '../ui/StateMessage.vue';
import UiButton from '../ui/UiButton.vue';
import { clusterPath } from '../url/links';
import ClusterScope from './ClusterScope.vue';

const props = defineProps<{ cluster: string }>();
const clusters = useClusters();
const current = computed(() => clusters.data?.find(({ name }) => name === props.cluster));
</script>

<template>
  <ResourceView v-slot="{ data }" :resource="clusters" what="the clusters">
    <ClusterScope v-if="current" :key="current.name" :initial="current" :clusters="data" />
    <main v-else>
      <StateMessage state="empty" :title="`There is no cluster named ${cluster} here`">
        <template #actions>
          <UiButton v-for="{ name } in data.slice(0, 4)" :key="name" :to="clusterPath(name)">Open {{ name }}</UiButton>
        </template>
      </StateMessage>
    </main>
  </ResourceView>
</template>
