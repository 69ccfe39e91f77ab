<script setup lang="ts">
import type { Simulation } from '@bayplan/api/simulation';
import { tallyOf } from '@bayplan/api/simulation-digest';
import { computed } from 'vue';
import { formatCount } from '@bayplan/format';
import SeverityGlyph from '../ui/SeverityGlyph.vue';

const props = defineProps<{ simulation: Simulation }>();
const rows = computed(() => props.simulation.abridged?.tally ?? tallyOf(props.simulation));
</script>

<template>
  <table v-if="rows.length > 1" class="plain" aria-label="What happens">
    <tbody>
      <tr v-for="{ label, count, severity } in rows" :key="label">
        <th scope="row">
          <span class="row"><SeverityGlyph :severity="severity ?? 'info'" :size="12" decorative />{{ label }}</span>
        </th>
        <td class="numeric">{{ formatCount(count) }}</td>
      </tr>
    </tbody>
  </table>
</template>

<style scoped>
table.plain :is(th, td) {
  padding-block: 2px;
  vertical-align: middle;
}
td.numeric {
  font-weight: 600;
}
</style>
