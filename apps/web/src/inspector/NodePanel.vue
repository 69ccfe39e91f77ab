<script setup lang="ts">
import { computed } from 'vue';
import { CPU, MEMORY } from '../capacity/resources';
import { useApi } from '../data/use-api';
import { withSubject } from '../findings/wording';
import { formatCpu, formatPercent, shareOf } from '@bayplan/format';
import { describeOthers } from '../map/others';
import NodeFacts from '../node/NodeFacts.vue';
import NodeTags from '../node/NodeTags.vue';
import ResourceView from '../ui/ResourceView.vue';
import SeverityGlyph from '../ui/SeverityGlyph.vue';
import ShortName from '../ui/ShortName.vue';
import UiButton from '../ui/UiButton.vue';
import UiSection from '../ui/UiSection.vue';
import { useLinks } from '../url/links';
import { nodeSubject, podSubject, qualifiedName } from '../url/subject';
import { whatIfLink } from '../what-if/steps';
import FindingList from './FindingList.vue';
import InspectorPanel from './InspectorPanel.vue';
import ShareRow from './ShareRow.vue';

const props = defineProps<{ name: string }>();
const links = useLinks();
const node = useApi('nodes/{name}', () => ({ name: props.name }));
const onNode = useApi('map/pods', () => ({ nodes: props.name }));
const concerning = useApi('findings', () => ({ node: props.name, details: 'false', limit: 5 }), {
  topics: ['findings'],
});
const findings = computed(() => concerning.data?.items.map(withSubject) ?? []);
const others = computed(() => onNode.data?.items.find((item) => item.node === props.name)?.others);
const pods = computed(() =>
  (onNode.data?.items.find((item) => item.node === props.name)?.pods ?? []).toSorted(
    (a, b) => b.requested.cpuMillis - a.requested.cpuMillis,
  ),
);
</script>

<template>
  <InspectorPanel :subject="nodeSubject(name)" kicker="Node" :title="name" action="Open node">
    <ResourceView v-slot="{ data }" :resource="node" what="the node">
      <NodeTags :node="data" />
      <FindingList v-if="findings.length > 0" :findings="findings" />
      <div v-if="data.class !== 'virtual'" class="stack">
        <ShareRow
          v-for="{ key, label, formatRoom } in [CPU, MEMORY]"
          :key="key"
          :label="`${label} requested`"
          :share="shareOf(data.requested[key], data.allocatable[key])"
          :mark="shareOf(data.used?.[key], data.allocatable[key])"
        >
          <template #label
            >{{ label }} <span class="faint small">{{ formatRoom(data.allocatable[key]) }}</span></template
          >
          {{ formatPercent(shareOf(data.requested[key], data.allocatable[key])) }} requested,
          {{ data.used ? `${formatPercent(shareOf(data.used[key], data.allocatable[key]))} used` : 'use unknown' }}
        </ShareRow>
      </div>
      <NodeFacts :node="data" />
      <UiSection :title="`Pods, by CPU requested (${data.requested.pods} of ${data.allocatable.pods})`">
        <ul class="pods">
          <li v-for="pod in pods" :key="qualifiedName(pod)">
            <RouterLink class="row" :to="links.onMap(podSubject(pod))" :title="qualifiedName(pod)">
              <ShortName
                :name="pod.name"
                :class="{ faint: pod.daemon || pod.placeholder }"
                :title="qualifiedName(pod)"
              />
              <SeverityGlyph v-if="pod.risk && pod.risk !== 'info'" :severity="pod.risk" :size="12" />
              <span class="push faint small figure amount">{{ formatCpu(pod.requested.cpuMillis) }}</span>
            </RouterLink>
          </li>
        </ul>
        <p v-if="others" class="soft small">{{ describeOthers(others) }}.</p>
      </UiSection>
    </ResourceView>
    <template #actions>
      <UiButton icon="branch" :to="whatIfLink(links, { type: 'lose-node', name })">What if I lose it</UiButton>
    </template>
  </InspectorPanel>
</template>

<style scoped>
.pods {
  margin: -4px -8px 0;
}
.pods a {
  height: 26px;
  padding: 0 8px;
  border-radius: var(--radius);
}
.pods a:hover {
  background: var(--hover);
}
.amount {
  flex: none;
}
</style>
