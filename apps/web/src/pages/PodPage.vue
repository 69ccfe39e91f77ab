<script setup lang="ts">
import { computed } from 'vue';
import { useCluster } from '../data/cluster';
import { useApi } from '../data/use-api';
import FixCard from '../findings/FixCard.vue';
import PodRemoval from '../events/PodRemoval.vue';
import TimelineSection from '../events/TimelineSection.vue';
import { formatDayAndClock } from '../local-time';
import { counted, formatDuration } from '@bayplan/format';
import FirstFew from '../ui/FirstFew.vue';
import PageColumns from '../ui/PageColumns.vue';
import PageLayout from '../ui/PageLayout.vue';
import ResourceView from '../ui/ResourceView.vue';
import SubjectLink from '../ui/SubjectLink.vue';
import UiButton from '../ui/UiButton.vue';
import UiNote from '../ui/UiNote.vue';
import UiSearchField from '../ui/UiSearchField.vue';
import UiSection from '../ui/UiSection.vue';
import UiTag from '../ui/UiTag.vue';
import { useLinks } from '../url/links';
import { useQuery } from '../url/query';
import { formatSubject, nodeSubject, podSubject, workloadSubject } from '../url/subject';
import ExplanationLead from '../why/ExplanationLead.vue';
import FilterFunnel from '../why/FilterFunnel.vue';
import { standingOf } from '../why/pod-standing';
import PodRequests from '../why/PodRequests.vue';
import RefusedNodes from '../why/RefusedNodes.vue';
import ScoreBars from '../why/ScoreBars.vue';
import { useExplanation } from '../why/use-explanation';

const props = defineProps<{ namespace: string; name: string }>();

/** With fewer, every node is in sight. */
const NODES_WORTH_SEARCHING = 20;

const [cluster, links] = [useCluster(), useLinks()];
const [uid, search] = [useQuery('uid'), useQuery('node')];
const explanation = useExplanation(() => ({ ...props, uid: uid.value }), {
  topics: ['objects'],
  intervalMs: 5000,
});
const deleted = computed(() => explanation.data?.status === 'deleted');
const boundAt = computed(() => (explanation.data?.basis === 'recorded' ? explanation.data.boundAt : null));
// A deleted pod is read as it was when it was bound.
const record = useApi('pods/{namespace}/{name}', () => {
  if (!explanation.data) return undefined;
  return !deleted.value ? { ...props } : boundAt.value ? { ...props, at: boundAt.value } : undefined;
});
const pod = computed(() => (record.data?.uid === explanation.data?.uid ? record.data : undefined));
const standing = computed(() =>
  deleted.value ? { label: 'Deleted', tone: undefined } : pod.value && standingOf(pod.value),
);

const isSought = ({ name }: { name: string }) => name.includes(search.value.toLowerCase());
const refused = computed(() => explanation.data?.nodes.filter(({ feasible }) => !feasible) ?? []);
const nearest = computed(
  () => explanation.data?.nearestMisses.flatMap((miss) => refused.value.filter(({ name }) => name === miss)) ?? [],
);

function arrivalOf(createdAt: string | null) {
  const binding = explanation.data?.boundAt;
  if (!createdAt) return '';
  const delay = binding ? Date.parse(createdAt) - Date.parse(binding) : 0;
  return delay > 0 ? `${formatDuration(delay)} later` : formatDayAndClock(createdAt);
}
</script>

<template>
  <PageLayout :key="`${namespace}/${name}`" :title="name" :kicker="`Pod in ${namespace}`">
    <template v-if="explanation.data" #summary>
      <UiTag v-if="standing" :tone="standing.tone">{{ standing.label }}</UiTag>
      <template v-if="explanation.data.node">
        {{ deleted ? ' It ran on' : ' On' }} <SubjectLink :subject="nodeSubject(explanation.data.node)" />
      </template>
      <template v-if="pod?.workload">
        {{ explanation.data.node ? ', for' : ' For' }} the {{ pod.workload.kind }}
        <SubjectLink :subject="workloadSubject(pod.workload)" />
      </template>
    </template>
    <template v-if="explanation.data" #actions>
      <UiButton
        v-if="boundAt"
        icon="clock"
        :to="links.to(['map'], { at: boundAt, select: formatSubject(podSubject(props)) })"
        >The map at its binding</UiButton
      >
      <UiButton v-if="!deleted" icon="map" :to="links.onMap(podSubject(props))">Show on the map</UiButton>
    </template>
    <ResourceView v-slot="{ data }" :resource="explanation" what="the explanation">
      <PodRemoval v-if="data.node && !data.preemptedBy" :pod="`${namespace}/${name}`" :uid="data.uid" />
      <ExplanationLead :explanation="data" />
      <PageColumns>
        <UiSection
          v-if="nearest.length > 0 || data.remedies.length > 0"
          :title="data.preemption ? 'What would spare its victims' : 'What would let it fit'"
          class="card"
        >
          <p v-if="data.preemption" class="soft">It needs no change to start, once they have ended.</p>
          <ol v-if="data.remedies.length > 0" aria-label="Changes">
            <FixCard
              v-for="(remedy, index) in data.remedies"
              :key="remedy.message"
              :fix="{ ...remedy, title: remedy.message }"
              :best="index === 0"
            />
          </ol>
          <p v-else class="soft">The model found no small change that would.</p>
        </UiSection>
        <UiSection v-if="nearest.length > 0" title="Nearest misses" class="card"
          ><RefusedNodes :explanation="data" :nodes="nearest"
        /></UiSection>
        <FilterFunnel :explanation="data" />
        <UiSearchField
          v-if="search || data.nodes.length > NODES_WORTH_SEARCHING"
          v-model="search"
          label="Find a node"
          :placeholder="`Find one of the ${counted(data.nodes.length, 'node')}`"
        />
        <ScoreBars :explanation="data" :search="search.toLowerCase()" />
        <UiSection v-if="refused.length > 0" title="Refused nodes" class="card">
          <template #actions
            ><span class="faint small">{{ counted(refused.length, 'node') }}, with every reason</span></template
          >
          <RefusedNodes v-if="refused.some(isSought)" :explanation="data" :nodes="refused.filter(isSought)" />
          <p v-else class="soft">No refused node is named like that.</p>
        </UiSection>
        <template #side>
          <UiSection v-if="data.joinedLater.some(isSought)" title="Did not exist yet" class="card">
            <FirstFew v-slot="{ shown }" name="later" :items="data.joinedLater.filter(isSought)" :count="6">
              <ul>
                <li v-for="node in shown" :key="node.name" class="row arrival">
                  <SubjectLink class="wrap" :subject="nodeSubject(node.name)" />
                  <span class="push faint small then">{{ arrivalOf(node.createdAt) }}</span>
                </li>
              </ul>
            </FirstFew>
          </UiSection>
          <PodRequests v-if="pod" :pod="pod" />
          <UiSection title="What is not modelled" class="card">
            <UiNote v-for="{ code, message } in data.caveats" :key="code + message" severity="info">{{
              message
            }}</UiNote>
            <p v-if="data.caveats.length === 0" class="soft">Nothing that is known to bear on this pod.</p>
            <p class="faint small wrap">
              The model is kube-scheduler {{ data.model.version }}{{ data.model.approximate ? ' (approximate)' : '' }},
              with the profile {{ data.model.profile }}.
            </p>
          </UiSection>
          <TimelineSection :pod="`${namespace}/${name}`" />
        </template>
      </PageColumns>
    </ResourceView>
    <p v-if="explanation.error?.status === 404 && cluster.at" class="back">
      <UiButton @click="cluster.at = undefined">Look in the present</UiButton>
    </p>
  </PageLayout>
</template>

<style scoped>
.arrival {
  min-height: 24px;
}
.back {
  text-align: center;
}
</style>
