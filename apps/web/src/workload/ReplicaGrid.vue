<script setup lang="ts">
import type { Workload } from '@bayplan/api/inventory';
import { computed } from 'vue';
import { useApi } from '../data/use-api';
import { counted, formatCount } from '@bayplan/format';
import FirstFew from '../ui/FirstFew.vue';
import ResourceView from '../ui/ResourceView.vue';
import ShortName from '../ui/ShortName.vue';
import SubjectLink from '../ui/SubjectLink.vue';
import UiMeter from '../ui/UiMeter.vue';
import { nodeSubject } from '../url/subject';

const props = defineProps<{ workload: Workload }>();

const MAX_PIPS = 8;

const spread = useApi(
  'workloads/{namespace}/{kind}/{name}/zones',
  () => {
    const { namespace, kind, name } = props.workload;
    return { namespace, kind, name };
  },
  { topics: ['objects'] },
);
const zones = computed(() =>
  spread.data?.zones.map((zone) => ({
    ...zone,
    eligible: zone.name !== null && props.workload.eligibleZones.includes(zone.name),
  })),
);
const zoneShare = computed(() => {
  const { zoneSpread, eligibleZones, replicas } = props.workload;
  return zoneSpread && eligibleZones.length > 0 ? zoneSpread.evenShare / replicas : null;
});
const nodeShare = computed(() => props.workload.nodeSpread?.evenShare ?? Infinity);
const isUneven = computed(() => Object.values(props.workload.byNode).some((count) => count > nodeShare.value));
</script>

<template>
  <ResourceView :resource="spread" what="its nodes">
    <ul class="zones" aria-label="Replicas by zone">
      <li v-for="zone in zones" :key="zone.name ?? ''" class="stack zone" :class="{ none: zone.replicas === 0 }">
        <h3 class="row">
          <ShortName :name="zone.name ?? 'No zone'" />
          <span class="push soft small count">{{ counted(zone.replicas, 'replica') }}</span>
        </h3>
        <UiMeter
          label="Share of the replicas"
          :share="zone.replicas / workload.replicas"
          :mark="zone.eligible ? zoneShare : null"
        />
        <p v-if="zone.name !== null && !zone.eligible && workload.zoneSpread" class="faint small">
          Not eligible: no node here can take its pods
        </p>
        <FirstFew v-slot="{ shown }" name="nodes" :items="zone.nodes" :total="zone.nodeCount" :count="6">
          <ul>
            <li v-for="{ name, replicas } in shown" :key="name" class="row node">
              <SubjectLink class="truncate" :subject="nodeSubject(name)"><ShortName :name="name" /></SubjectLink>
              <span class="push pips" aria-hidden="true">
                <i v-for="pip in Math.min(replicas, MAX_PIPS)" :key="pip" :class="{ over: pip > nodeShare }" />
              </span>
              <span class="figure count">{{ formatCount(replicas) }}</span>
            </li>
          </ul>
        </FirstFew>
      </li>
    </ul>
    <p v-if="zoneShare || isUneven" class="row key faint small">
      <span v-if="zoneShare" class="row"><i class="mark" />A zone's even share</span>
      <span v-if="isUneven" class="row"><i class="over" />Beyond a node's even share</span>
    </p>
  </ResourceView>
</template>

<style scoped>
.zones {
  display: grid;
  grid-template-columns: repeat(auto-fit, minmax(min(200px, 100%), 1fr));
  gap: 8px;
}
.zone {
  padding: 10px 12px;
  border: var(--hairline);
  border-radius: var(--radius);
  background: var(--canvas);
}
.zone > .meter {
  flex: none;
}
.none {
  border: 1px dashed var(--border-strong);
  background: none;
}
h3 {
  font-weight: 500;
}
.count {
  flex: none;
}
.node {
  min-height: 24px;
}
.pips {
  display: flex;
  gap: 3px;
}
i {
  width: 10px;
  height: 10px;
  border-radius: 3px;
  background: var(--scale-3);
}
.over {
  border-radius: 50%;
  background: var(--series-4);
}
.mark {
  width: 2px;
  background: var(--text);
}
.key {
  flex-wrap: wrap;
  gap: 0 16px;
}
</style>
