<script setup lang="ts">
import type { Plan, PlanStep } from '@bayplan/api/plan';
import { MAX_CHOSEN_FINDINGS } from '@bayplan/api/plan-limits';
import { isClearedBy, nameInStep } from '@bayplan/api/plan-wording';
import FixCard from '../findings/FixCard.vue';
import FirstFew from '../ui/FirstFew.vue';
import SubjectLink from '../ui/SubjectLink.vue';
import UiButton from '../ui/UiButton.vue';
import UiSection from '../ui/UiSection.vue';
import { findingSubject, podSubject, qualifiedName, workloadKeyOf, workloadSubject } from '../url/subject';

const props = defineProps<{ plan: Plan }>();
defineEmits<{ choose: [ids: string[]] }>();

/** The findings of the other workloads, where one address can name them all. */
function othersThan({ workload }: PlanStep): string[] | undefined {
  const others = props.plan.findings.filter(
    (finding) =>
      finding.result !== 'new' && (!finding.workload || workloadKeyOf(finding.workload) !== workloadKeyOf(workload)),
  );
  return others.length > 0 && others.length <= MAX_CHOSEN_FINDINGS ? others.map(({ id }) => id) : undefined;
}
</script>

<template>
  <UiSection class="card" title="Steps">
    <p class="soft">Run each once the pods of the last have settled. The script waits for that.</p>
    <FirstFew v-slot="{ shown }" name="steps" :items="plan.steps" :count="20">
      <ol>
        <FixCard v-for="(step, index) in shown" :key="index" :fix="{ ...step, checkedAt: undefined }" :best="false">
          <template #lead
            >{{ index + 1 }}.
            <SubjectLink :subject="(step.workload.kind === 'Pod' ? podSubject : workloadSubject)(step.workload)">{{
              qualifiedName(step.workload)
            }}</SubjectLink>:
          </template>
          <template v-if="othersThan(step)" #actions>
            <UiButton
              variant="ghost"
              :title="`Plan again without ${qualifiedName(step.workload)}`"
              @click="$emit('choose', othersThan(step) ?? [])"
              >Leave out</UiButton
            >
          </template>
          <template v-for="isCleared in [true, false]" :key="String(isCleared)">
            <template v-if="step.findings.some((id) => isClearedBy(plan, step, id) === isCleared)">
              <dt>{{ isCleared ? 'Clears' : 'Eases' }}</dt>
              <dd class="row findings">
                <SubjectLink
                  v-for="id in step.findings.filter((each) => isClearedBy(plan, step, each) === isCleared)"
                  :key="id"
                  :subject="findingSubject({ id })"
                  >{{ nameInStep(plan, step, id) }}</SubjectLink
                >
              </dd>
            </template>
          </template>
        </FixCard>
      </ol>
    </FirstFew>
  </UiSection>
</template>

<style scoped>
.findings {
  flex-wrap: wrap;
  gap: 0 12px;
}
</style>
