<script setup lang="ts">
import { computed } from 'vue';
import { useCluster } from '../data/cluster';
import type { Resource } from '../data/resource';
import CauseText from '../findings/CauseText.vue';
import FindingOutcome from '../findings/FindingOutcome.vue';
import type { FindingCheck } from '../findings/use-finding';
import { subjectNameOf } from '../findings/wording';
import { counted } from '@bayplan/format';
import CopyBlock from '../ui/CopyBlock.vue';
import ResourceView from '../ui/ResourceView.vue';
import UiButton from '../ui/UiButton.vue';
import UiNote from '../ui/UiNote.vue';
import UiSection from '../ui/UiSection.vue';
import UiTag from '../ui/UiTag.vue';
import { useLinks } from '../url/links';
import { findingSubject, workloadSubject } from '../url/subject';
import InspectorPanel from './InspectorPanel.vue';

const props = defineProps<{ id: string; finding: Resource<FindingCheck> }>();
const [cluster, links] = [useCluster(), useLinks()];
const fix = computed(() => props.finding.data?.finding?.fixes[0]);
const about = computed(() => props.finding.data?.finding ?? props.finding.data?.outcome);
</script>

<template>
  <InspectorPanel
    :subject="findingSubject({ id })"
    :kicker="finding.data?.finding?.rule ?? id"
    :title="about && (about.namespace ?? about.node) ? subjectNameOf(about) : 'Finding'"
    action="Open finding"
  >
    <ResourceView v-slot="{ data: { finding: data, outcome } }" :resource="finding" what="its causes and fixes">
      <FindingOutcome v-if="outcome" :outcome="outcome" />
      <template v-else-if="data">
        <UiNote :severity="data.severity">{{ data.summary }}</UiNote>
        <UiSection v-if="data.causes.length > 0" title="Why">
          <CauseText v-for="cause in data.causes" :key="cause.code + cause.message" :cause="cause">
            <UiTag v-if="!cause.certain">inferred</UiTag>
          </CauseText>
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
          <UiNote
            v-for="caution in [...fix.costs, ...fix.warnings]"
            :key="caution"
            severity="info"
            class="soft small"
            >{{ caution }}</UiNote
          >
        </UiSection>
      </template>
    </ResourceView>
    <template v-if="about?.workload" #actions>
      <UiButton :to="links.page(workloadSubject(about.workload))">Open workload</UiButton>
    </template>
  </InspectorPanel>
</template>
