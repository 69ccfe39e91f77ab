<script setup lang="ts">
import { computed } from 'vue';
import { useRouter } from 'vue-router';
import { clusterQuery, request } from '../data/api';
import { useCluster } from '../data/cluster';
import { useAbridgedApi } from '../data/use-api';
import ClusterMap from '../map/ClusterMap.vue';
import MapWithSide from '../map/MapWithSide.vue';
import { overlayOfSimulation } from '../map/overlay';
import CutNote from '../ui/CutNote.vue';
import ResourceView from '../ui/ResourceView.vue';
import StateMessage from '../ui/StateMessage.vue';
import UiButton from '../ui/UiButton.vue';
import UiSegmented from '../ui/UiSegmented.vue';
import { useLinks } from '../url/links';
import { patchQuery, useQuery } from '../url/query';
import type { Subject } from '../url/subject';
import FailureList from '../what-if/FailureList.vue';
import OutcomePanel from '../what-if/OutcomePanel.vue';
import StepList from '../what-if/StepList.vue';
import { useSimulation, useSteps } from '../what-if/use-what-if';
import WhatIfTable from '../what-if/WhatIfTable.vue';

const CLICKS = [
  { value: 'lose-node', label: 'Loses it' },
  { value: 'drain', label: 'Drains it' },
] as const;

const AUTOSCALERS = [
  { value: 'true', label: 'Add nodes' },
  { value: 'false', label: 'Off' },
] as const;

const [cluster, router, steps, links] = [useCluster(), useRouter(), useSteps(), useLinks()];
const click = useQuery('click', 'lose-node', ['lose-node', 'drain']);
const autoscalers = useQuery('autoscalers', 'true', ['true', 'false']);
const wanted = useQuery('table', '', ['', 'pods', 'workloads', 'matrix']);
const blank = computed(() => steps.list.length + steps.unreadable.length === 0);
// To simulate only the readable steps would answer another question than the link's.
const simulation = useSimulation(
  () => (steps.unreadable.length > 0 ? [] : steps.whole),
  steps.withhold,
  () => autoscalers.value === 'true',
);
const matrix = useAbridgedApi('failure-matrix', () => (blank.value ? { autoscalers: autoscalers.value } : undefined), {
  topics: ['objects'],
  intervalMs: 30_000,
  whenLarge: 'on-request',
});
const overlay = computed(() => simulation.data && overlayOfSimulation(simulation.data));
const table = computed(() => (wanted.value === 'matrix' ? matrix.data : simulation.data) && wanted.value);

const show = (name?: string, outcome?: string) => patchQuery(router, { table: name, outcome, sort: undefined }, true);

async function nodeOf(subject: Subject | undefined) {
  if (subject?.type !== 'pod') return subject?.type === 'node' ? subject.name : undefined;
  const { namespace, name } = subject;
  const url = clusterQuery(cluster.name, 'pods/{namespace}/{name}', { namespace, name, at: cluster.at });
  // A pod that has just gone picks nothing.
  return (await request(url).catch(() => undefined))?.node;
}

async function pick(subject: Subject | undefined) {
  const name = await nodeOf(subject);
  if (name) steps.toggle({ type: click.value, name });
}

function pickGroup(groupBy: string, name: string) {
  if (groupBy === 'zone' || groupBy === 'pool') steps.toggle({ type: `lose-${groupBy}`, name });
}
</script>

<template>
  <MapWithSide is-answer>
    <WhatIfTable
      v-if="table"
      :table="table"
      :simulation="simulation.data"
      :matrix="matrix.data"
      @close="show()"
      @all="(table === 'matrix' ? matrix : simulation).loadWhole()"
    />
    <ClusterMap v-else :overlay="overlay" @pick="pick" @pick-group="pickGroup" />
    <template #side>
      <StepList :steps="steps">
        <template v-if="!table">
          <div class="row">
            <span class="soft small">A click on a node</span>
            <UiSegmented v-model="click" class="push" label="A click on a node" :options="CLICKS" />
          </div>
          <div class="row">
            <span class="soft small">Node autoscalers</span>
            <UiSegmented v-model="autoscalers" class="push" label="Node autoscalers" :options="AUTOSCALERS" />
          </div>
          <p v-if="blank" class="faint small">Click a zone's heading to lose the zone. Group by pool to lose a pool.</p>
          <div v-if="blank" class="row">
            <span class="soft small">Before a release</span>
            <UiButton class="push" icon="file" :to="links.to(['what-if', 'manifests'])">Check manifests</UiButton>
          </div>
        </template>
      </StepList>
      <div
        class="answer"
        tabindex="0"
        role="region"
        aria-label="Outcome"
        :aria-busy="simulation.loading || matrix.loading"
      >
        <StateMessage v-if="steps.unreadable.length > 0" state="error" title="This link has a step that cannot be read">
          {{ steps.unreadable.join(' ') }}
        </StateMessage>
        <ResourceView v-else-if="blank" :resource="matrix" what="the single failures">
          <template #offer
            >Bayplan can simulate the loss of each zone and each node, and list those that do harm.</template
          >
          <template #default="{ data }"><FailureList :matrix="data" @all="show('matrix')" /></template>
        </ResourceView>
        <StateMessage
          v-else-if="simulation.error && [400, 404, 413, 422].includes(simulation.error.status)"
          state="error"
          title="This cannot be simulated"
        >
          <span class="refusal">{{ simulation.error.message }}</span>
        </StateMessage>
        <ResourceView v-else v-slot="{ data }" :resource="simulation" what="the outcome">
          <OutcomePanel :simulation="data" @show="show" />
          <CutNote v-if="data.abridged && !table" class="small cut" @all="simulation.loadWhole()">
            The map has each node's totals afterwards, but does not name the pods that move.
          </CutNote>
        </ResourceView>
      </div>
    </template>
  </MapWithSide>
</template>

<style scoped>
.answer :deep(.dated) {
  margin-bottom: 12px;
}
.cut {
  margin-top: 16px;
}
.refusal {
  white-space: pre-line;
}
.answer {
  position: relative;
  flex: 1 1 auto;
  min-height: 0;
  padding: 12px 16px 16px;
  overflow-y: auto;
}
</style>
