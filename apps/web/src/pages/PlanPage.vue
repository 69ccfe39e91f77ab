<script setup lang="ts">
import type { Severity } from '@bayplan/api/findings';
import { STEP_KINDS } from '@bayplan/api/plan-limits';
import { counted } from '@bayplan/format';
import { computed } from 'vue';
import { useCluster } from '../data/cluster';
import { useApi } from '../data/use-api';
import PlanFiles from '../plan/PlanFiles.vue';
import PlanLeft from '../plan/PlanLeft.vue';
import PlanSteps from '../plan/PlanSteps.vue';
import TeamFilter from '../team/TeamFilter.vue';
import { choicesOf } from '../ui/choices';
import FilterBar from '../ui/FilterBar.vue';
import PageLayout from '../ui/PageLayout.vue';
import ResourceView from '../ui/ResourceView.vue';
import TimeAgo from '../ui/TimeAgo.vue';
import UiButton from '../ui/UiButton.vue';
import UiNote from '../ui/UiNote.vue';
import UiSelect from '../ui/UiSelect.vue';
import { useQuery } from '../url/query';
import { useTeam } from '../url/team';

const SEVERITIES = [
  { value: 'critical', label: 'Critical only' },
  { value: '', label: 'Warnings and worse' },
  { value: 'info', label: 'Notes too' },
] as const;
const KINDS = [
  { value: '', label: 'Any' },
  { value: 'patches', label: 'Only patches' },
  { value: 'deletions', label: 'Only deletions' },
] as const;

const [cluster, team] = [useCluster(), useTeam()];
const [objective, findings] = [useQuery('objective'), useQuery('findings')];
const severity = useQuery<Exclude<Severity, 'warning'> | ''>('severity', '', ['critical', 'info']);
const only = useQuery<(typeof STEP_KINDS)[number] | ''>('only', '', STEP_KINDS);

// A plan must not shift under somebody who is following it, so no news refreshes it.
const plan = useApi(
  'plan',
  () => ({
    ...team.filter,
    objective: objective.value,
    findings: findings.value,
    severity: severity.value || undefined,
    only: only.value || undefined,
  }),
  { topics: [], whenLarge: 'on-request' },
);
/** A plan for other filters must not stay on show. */
const shown = computed(() => (plan.loading ? { ...plan, data: undefined, error: undefined } : plan));
function planAgain() {
  plan.cancel();
  plan.reload();
}

const objectives = useApi('objectives', () => team.filter, { topics: ['config'] });
const objectiveChoices = computed(() =>
  choicesOf([...(objectives.data?.items ?? []).map(({ name }) => name), objective.value || null]),
);
</script>

<template>
  <PageLayout title="Plan">
    <template #summary>The fewest steps that clear the most risk, checked together and in order.</template>
    <template #actions>
      <TeamFilter />
      <UiButton v-if="!plan.halt" :disabled="plan.loading" @click="planAgain">Plan again</UiButton>
    </template>
    <FilterBar>
      <UiSelect v-if="objectiveChoices.length > 1" v-model="objective" label="Objective" :options="objectiveChoices" />
      <UiButton v-if="findings" icon="close" @click="findings = ''"
        >Only {{ counted(findings.split(',').length, 'chosen finding') }}</UiButton
      >
      <UiSelect v-else v-model="severity" label="For" :options="SEVERITIES" />
      <UiSelect v-model="only" label="Steps" :options="KINDS" />
    </FilterBar>
    <ResourceView :resource="shown" what="the plan" doing="Planning">
      <template #offer>Choose what to plan for. Each step is simulated after those before it.</template>
      <template #default="{ data }">
        <section class="card padded stack" aria-label="Summary">
          <div class="row lead">
            <div class="wrap">
              <h2>{{ data.summary }}</h2>
              <p v-if="data.money">{{ data.money.message }}</p>
              <p class="soft small">
                Based on the cluster <TimeAgo :time="data.checkedAt" />. Bayplan runs nothing itself.
              </p>
            </div>
            <PlanFiles v-if="data.steps.length > 0" class="push" :plan="data" />
          </div>
          <UiNote v-if="cluster.at && data.steps.length > 0" severity="warning">
            This was checked against the past. Go back to live before you run it.
          </UiNote>
          <UiNote v-for="warning in data.warnings" :key="warning" severity="warning">{{ warning }}</UiNote>
        </section>
        <PlanSteps v-if="data.steps.length > 0" :plan="data" @choose="findings = $event.join(',')" />
        <PlanLeft title="What the plan brings" :plan="data" result="new" />
        <PlanLeft title="What remains" :plan="data" result="remains" />
      </template>
    </ResourceView>
  </PageLayout>
</template>

<style scoped>
.lead {
  flex-wrap: wrap;
}
.lead > .wrap {
  flex: 1 1 320px;
}
</style>
