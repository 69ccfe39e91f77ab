<script setup lang="ts">
import type { Cluster } from '@bayplan/api/clusters';
import { provideCluster } from '../data/cluster';
import ClusterFrame from './ClusterFrame.vue';

// Apart from the frame, because a component cannot inject what it provides itself.
const props = defineProps<{ initial: Cluster; clusters: readonly Cluster[] }>();
provideCluster(props.initial);
</script>

<template>
  <ClusterFrame :clusters="clusters" />
</template>
