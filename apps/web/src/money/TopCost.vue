<script setup lang="ts">
import type { Report } from '@bayplan/api/report';
import { formatMoney } from '@bayplan/format';
import ShortName from '../ui/ShortName.vue';
import UiSection from '../ui/UiSection.vue';
import { useLinks } from '../url/links';
import CostBar from './CostBar.vue';

defineProps<{ cost: NonNullable<Report['cost']> }>();
const links = useLinks();
</script>

<template>
  <UiSection class="card" title="Cost">
    <template #actions>
      <RouterLink class="link small" :to="{ ...links.to(['usage'], { 'cost-by': 'namespace' }), hash: '#cost' }"
        >See all costs</RouterLink
      >
    </template>
    <p>{{ cost.summary }}</p>
    <CostBar v-if="cost.totals" :totals="cost.totals" />
    <ol v-if="cost.namespaces.length > 0" aria-label="Namespaces that waste most">
      <li v-for="{ name, waste, cost: whole } in cost.namespaces" :key="name ?? ''" class="row">
        <ShortName :name="name ?? ''" />
        <span class="push figure amount">
          <template v-if="waste !== null"
            >{{ formatMoney(waste, cost.prices.currency, 'whole') }} <span class="faint">unused of </span></template
          >{{ formatMoney(whole, cost.prices.currency, 'whole') }}
        </span>
      </li>
    </ol>
    <p v-if="cost.notes.length > 0" class="faint small">{{ cost.notes.join(' ') }}</p>
  </UiSection>
</template>

<style scoped>
li {
  padding: 3px 0;
}
.amount {
  flex: none;
}
</style>
