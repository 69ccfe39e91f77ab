<script setup lang="ts">
import type { Finding } from '@bayplan/api/findings';
import { computed } from 'vue';
import { useCluster } from '../data/cluster';
import type { Resource } from '../data/resource';
import { subjectNameOf } from '../findings/wording';
import { counted } from '../format';
import CopyBlock from '../ui/CopyBlock.vue';
import ResourceView from '../ui/ResourceView.vue';
import StateMessage from '../ui/StateMessage.vue';
import UiButton from '../ui/UiButton.vue';
import UiNote from '../ui/UiNote.vue';
import UiSection from '../ui/UiSection.vue';
import UiTag from '../ui/UiTag.vue';
import { useLinks } from '../url/links';
import { findingSubject, workloadSubject } from '../url/subject';
import InspectorPanel from './InspectorPanel.vue';

const props = defineProps<{ id: string; finding: Resource<Finding> }>();
const [cluster, links] = [useCluster(), useLinks()];
const fix = computed(() => props.finding.data?.fixes[0]);
</script>

<template>
  <InspectorPanel
    :subject="findingSubject({ id })"
    :kicker="finding.data?.rule ?? id"
    :title="finding.data ? subjectNameOf(finding.data) : 'Finding'"
    action="Open finding"
  >
    <StateMessage v-if="finding.error?.status === 404" state="good" title="It does not hold">{{
      finding.error.message
    }}</StateMessage>
    <ResourceView v-else v-slot="{ data }" :resource="finding" what="its causes and fixes">
      <UiNote :severity="data.severity">{{ data.summary }}</UiNote>
      <UiSection v-if="data.causes.length > 0" title="Why">
        <p v-for="cause in data.causes" :key="cause.code + cause.message" class="wrap">
          {{ cause.message }} <UiTag v-if="!cause.certain">inferred</UiTag>
        </p>
      </UiSection>
      <UiSection v-if="fix" title="Fix">
        <template v-if="data.fixes.length > 1" #actions
          ><RouterLink class="link small" :to="links.page(findingSubject(data))">{{
            counted(data.fixes.length - 1, 'other fix', 'other fixes')
          }}</RouterLink></template
        >
        <UiNote v-if="cluster.at" severity="warning" class="small">This was checked against the past.</UiNote>
        <p class="wrap">{{ fix.title }}</p>
        <CopyBlock v-if="fix.command" :text="fix.command" />
        <p class="soft small wrap">{{ fix.outcome }}</p>
        <UiNote v-for="caution in [...fix.costs, ...fix.warnings]" :key="caution" severity="info" class="soft small">{{
          caution
        }}</UiNote>
      </UiSection>
    </ResourceView>
    <template v-if="finding.data?.workload" #actions>
      <UiButton :to="links.page(workloadSubject(finding.data.workload))">Open workload</UiButton>
    </template>
  </InspectorPanel>
</template>
