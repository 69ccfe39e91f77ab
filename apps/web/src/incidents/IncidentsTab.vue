<script setup lang="ts">
import { useCluster } from '../data/cluster';
import { usePages } from '../data/use-api';
import ResourceView from '../ui/ResourceView.vue';
import StateMessage from '../ui/StateMessage.vue';
import UiButton from '../ui/UiButton.vue';
import { useTeam } from '../url/team';
import IncidentRows from './IncidentRows.vue';

const [cluster, team] = [useCluster(), useTeam()];
const incidents = usePages('incidents', () => ({ at: undefined, to: cluster.at, ...team.filter }), 25, {
  topics: ['findings'],
  pollMs: 5000,
});
</script>

<template>
  <ResourceView v-slot="{ data }" :resource="incidents.list" what="the incidents">
    <IncidentRows v-if="data.items.length > 0" :incidents="data.items" />
    <StateMessage v-else state="empty" :title="team.isChosen ? 'No incident matches' : 'No incident is on record'">
      One begins when failed nodes take replicas, or when a workload goes down.
    </StateMessage>
    <p v-if="data.more"><UiButton @click="incidents.showMore()">Show earlier</UiButton></p>
  </ResourceView>
</template>
