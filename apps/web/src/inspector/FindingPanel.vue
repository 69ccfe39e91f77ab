<script setup lang="ts">
import type { Finding } from '@bayplan/api/findings';
import { computed } from 'vue';
import type { Resource } from '../data/resource';
import CopyBlock from '../ui/CopyBlock.vue';
import ResourceView from '../ui/ResourceView.vue';
import SeverityGlyph from '../ui/SeverityGlyph.vue';
import StateMessage from '../ui/StateMessage.vue';
import UiButton from '../ui/UiButton.vue';
import UiSection from '../ui/UiSection.vue';
import UiTag from '../ui/UiTag.vue';
import { useLinks } from '../url/links';
import { findingSubject, workloadSubject } from '../url/subject';
import InspectorPanel from './InspectorPanel.vue';

const props = defineProps<{ id: string; finding: Resource<Finding> }>();
const links = useLinks();
const title = computed(() => {
  const { workload, node, pod } = props.finding.data ?? {};
  return workload ? `${workload.namespace}/${workload.name}` : (node ?? pod ?? 'Finding');
});
const fix = computed(() => props.finding.data?.fixes[0]);
</script>

<template>
  <InspectorPanel
    :subject="findingSubject({ id })"
    :kicker="finding.data?.rule ?? id"
    :title="title"
    action="Open finding"
  >
    <StateMessage v-if="finding.error?.status === 404" state="good" title="It does not hold">{{
      finding.error.message
    }}</StateMessage>
    <ResourceView v-else v-slot="{ data }" :resource="finding" what="its causes and fixes">
      <p class="summary wrap"><SeverityGlyph :severity="data.severity" />{{ data.summary }}</p>
      <UiSection v-if="data.causes.length > 0" title="Why">
        <p v-for="cause in data.causes" :key="cause.code + cause.message" class="wrap">
          {{ cause.message }} <UiTag v-if="!cause.certain">inferred</UiTag>
        </p>
      </UiSection>
      <UiSection v-if="fix" title="Fix">
        <p class="wrap">{{ fix.title }}</p>
        <CopyBlock v-if="fix.command" :text="fix.command" />
        <p class="soft small wrap">{{ fix.outcome }}</p>
        <p v-for="caution in [...fix.costs, ...fix.warnings]" :key="caution" class="summary soft small wrap">
          <SeverityGlyph severity="info" :size="12" decorative />{{ caution }}
        </p>
      </UiSection>
    </ResourceView>
    <template v-if="finding.data?.workload" #actions>
      <UiButton :to="links.page(workloadSubject(finding.data.workload))">Open workload</UiButton>
    </template>
  </InspectorPanel>
</template>

<style scoped>
.summary {
  display: flex;
  gap: 8px;
}
.summary svg {
  margin-top: 3px;
}
</style>
