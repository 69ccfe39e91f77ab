<script setup lang="ts">
import type { Severity } from '@bayplan/api/findings';
import type { FindingCounts, FindingsQuery } from '@bayplan/api/findings-query';
import { computed } from 'vue';
import { useRouter } from 'vue-router';
import { sumOf } from '@bayplan/common';
import { formatCount } from '@bayplan/format';
import PagedFindings from '../findings/PagedFindings.vue';
import RiskHeader from '../findings/RiskHeader.vue';
import { SEVERITY_LABELS } from '../findings/wording';
import TeamFilter from '../team/TeamFilter.vue';
import PageLayout from '../ui/PageLayout.vue';
import { tallyChoices } from '../ui/tally-choices';
import UiSearchField from '../ui/UiSearchField.vue';
import UiSegmented from '../ui/UiSegmented.vue';
import UiSelect from '../ui/UiSelect.vue';
import { patchQuery, useQuery } from '../url/query';
import { useTeam } from '../url/team';

const SORTS = [
  { value: 'severity', label: 'Worst first' },
  { value: 'subject', label: 'By name' },
  { value: 'rule', label: 'By rule' },
] as const;

const [router, team] = [useRouter(), useTeam()];
const severity = useQuery<Severity | ''>('severity', '', Object.keys(SEVERITY_LABELS) as Severity[]);
const [rule, kind, search] = [useQuery('rule'), useQuery('kind'), useQuery('search')];
const risk = useQuery('risk');
const sort = useQuery(
  'sort',
  'severity',
  SORTS.map(({ value }) => value),
);

const filter = computed(() => ({
  exactSeverity: severity.value || undefined,
  // The server answers one that does not exist with those that do.
  rule: rule.value as FindingsQuery['rule'],
  ...team.filter,
  kind: kind.value,
  text: search.value,
  risk: risk.value,
  sort: sort.value,
}));

function severitiesOf(counts: FindingCounts | undefined) {
  const tally = counts?.bySeverity ?? {};
  return Object.entries({ '': 'All', ...SEVERITY_LABELS }).map(([value, label]) => {
    const count = value ? (tally[value] ?? 0) : sumOf(Object.values(tally), Number);
    return { value: value as Severity | '', label: counts ? `${label} ${formatCount(count)}` : label };
  });
}

const isNarrowed = computed(() => Boolean(severity.value || rule.value || kind.value || search.value));
// The page must not shift under somebody who is typing a filter.
const cameNarrowed = isNarrowed.value;

const clear = () =>
  patchQuery(router, { severity: '', rule: '', namespace: '', 'namespace-labels': '', kind: '', search: '', risk: '' });
</script>

<template>
  <PageLayout title="Findings">
    <template #summary>What is at risk. Open one for its cause and a fix that has been checked.</template>
    <template #actions><TeamFilter /></template>
    <RiskHeader :risk="risk" :is-narrowed="cameNarrowed && isNarrowed" />
    <PagedFindings :filter="filter" @clear="clear">
      <template #filters="{ counts }">
        <UiSegmented v-model="severity" label="Severity" :options="severitiesOf(counts)" />
        <UiSelect v-model="rule" label="Rule" :options="tallyChoices(counts?.byRule, rule)" />
        <UiSelect v-model="kind" label="Kind" :options="tallyChoices(counts?.byKind, kind)" />
        <UiSearchField v-model="search" label="Filter by text" />
        <UiSelect v-model="sort" label="Order" :options="SORTS" hide-label />
      </template>
    </PagedFindings>
  </PageLayout>
</template>
