<script setup lang="ts">
import { computed } from 'vue';
import { useCluster } from '../data/cluster';
import FirstFew from '../ui/FirstFew.vue';
import ResourceView from '../ui/ResourceView.vue';
import StateMessage from '../ui/StateMessage.vue';
import SilenceButton from './SilenceButton.vue';
import SilenceRows from './SilenceRows.vue';
import { useSilences } from './silences';

const cluster = useCluster();
const { list } = useSilences();
const endedLast = computed(() =>
  (list.data ?? []).toSorted((a, b) => Number(a.state === 'expired') - Number(b.state === 'expired')),
);
</script>

<template>
  <div class="row">
    <SilenceButton @added="list.reload()" />
    <span v-if="cluster.at" class="faint small">These are the silences of the present.</span>
  </div>
  <ResourceView :resource="list" what="the silences">
    <StateMessage v-if="endedLast.length === 0" state="empty" title="No silences">
      A silence keeps alerts from the receivers for a while. Single findings are silenced from their pages.
    </StateMessage>
    <FirstFew v-else v-slot="{ shown }" name="silences" :items="endedLast" :count="50">
      <div class="card padded stack"><SilenceRows :silences="shown" @ended="list.reload()" /></div>
    </FirstFew>
  </ResourceView>
</template>
