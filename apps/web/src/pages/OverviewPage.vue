<script setup lang="ts">
import { reportAsMarkdown } from '@bayplan/api/report-markdown';
import { useClipboard } from '@vueuse/core';
import { describeNarrowing } from '@bayplan/api/report-wording';
import { useCluster } from '../data/cluster';
import { useApi } from '../data/use-api';
import RiskRows from '../findings/RiskRows.vue';
import TopCost from '../money/TopCost.vue';
import ObjectiveList from '../overview/ObjectiveList.vue';
import TopWaste from '../overview/TopWaste.vue';
import WeekChanges from '../overview/WeekChanges.vue';
import ZoneOutlooks from '../overview/ZoneOutlooks.vue';
import TeamFilter from '../team/TeamFilter.vue';
import PageColumns from '../ui/PageColumns.vue';
import PageLayout from '../ui/PageLayout.vue';
import ResourceView from '../ui/ResourceView.vue';
import UiButton from '../ui/UiButton.vue';
import UiNote from '../ui/UiNote.vue';
import UiSection from '../ui/UiSection.vue';
import { useLinks } from '../url/links';
import { useTeam } from '../url/team';

const [cluster, links, team] = [useCluster(), useLinks(), useTeam()];
const report = useApi('report', () => team.filter, {
  topics: ['objects', 'findings'],
  intervalMs: 5000,
  pollMs: 60_000,
});
// The Clipboard API is missing on plain HTTP.
const { copy, copied } = useClipboard({ legacy: true });
</script>

<template>
  <PageLayout title="Overview">
    <template #summary
      >What a failure would cost, what is at risk, and what goes unused.
      {{ report.data?.narrowedTo && describeNarrowing(report.data.narrowedTo) }}</template
    >
    <template #actions>
      <TeamFilter />
      <UiButton
        :icon="copied ? 'check' : 'copy'"
        :disabled="!report.data"
        @click="report.data && copy(reportAsMarkdown(report.data, cluster.name))"
        >Copy as Markdown</UiButton
      >
    </template>
    <ResourceView v-slot="{ data }" :resource="report" what="the overview">
      <ZoneOutlooks :zones="data.zones" :is-ailing="data.risks.items[0]?.tier === 'down'" />
      <PageColumns>
        <UiSection class="card" title="Top risks">
          <template #actions>
            <RouterLink v-if="data.risks.total > 0" class="link small" :to="links.to(['findings'])"
              >See all findings</RouterLink
            >
          </template>
          <UiNote v-if="data.risks.total === 0" :severity="data.risks.verdict.severity ?? 'good'">{{
            data.risks.verdict.message
          }}</UiNote>
          <RiskRows :risks="data.risks" />
        </UiSection>
        <WeekChanges :changes="data.changes" />
        <template #side>
          <ObjectiveList :objectives="data.objectives" :is-narrowed="Boolean(data.narrowedTo)" />
          <TopWaste :waste="data.waste" />
          <TopCost v-if="data.cost" :cost="data.cost" />
        </template>
      </PageColumns>
    </ResourceView>
  </PageLayout>
</template>
