<script setup lang="ts">
import type { Plan } from '@bayplan/api/plan';
import { groupsOf, summaryAfter } from '@bayplan/api/plan-wording';
import { computed } from 'vue';
import FindingRows from '../findings/FindingRows.vue';
import FixCard from '../findings/FixCard.vue';
import FirstFew from '../ui/FirstFew.vue';
import UiSection from '../ui/UiSection.vue';

const props = defineProps<{ title: string; plan: Plan; result: 'remains' | 'new' }>();
const groups = computed(() => groupsOf(props.plan, props.result));
</script>

<template>
  <UiSection v-if="groups.length > 0" :title="title">
    <div v-for="({ findings, why, mend }, index) in groups" :key="index" class="card padded stack">
      <FirstFew v-slot="{ shown }" :name="`${result}-${index}`" :items="findings" :count="5">
        <FindingRows
          :findings="shown.map((finding) => ({ ...finding, summary: summaryAfter(finding) }))"
          :is-imagined="result === 'new'"
        />
      </FirstFew>
      <p v-if="why" class="wrap">
        <span class="soft">Why{{ findings.length > 1 ? ', for each' : '' }}:</span> {{ why }}
      </p>
      <ul v-if="mend">
        <FixCard :fix="{ ...mend, checkedAt: undefined }" :best="false"><template #lead>To mend: </template></FixCard>
      </ul>
    </div>
  </UiSection>
</template>
