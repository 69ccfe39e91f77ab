<script setup lang="ts">
import type { FailureMatrix } from '@bayplan/api/simulation';
import { countFailures } from '@bayplan/api/simulation-digest';
import { computed } from 'vue';
import { counted, formatCount } from '@bayplan/format';
import { useOverview } from '../data/overview';
import ShortName from '../ui/ShortName.vue';
import StateMessage from '../ui/StateMessage.vue';
import UiNote from '../ui/UiNote.vue';
import UiSection from '../ui/UiSection.vue';
import { useLinks } from '../url/links';
import { whatIfLink } from './steps';
import VerdictTag from './VerdictTag.vue';

const props = defineProps<{ matrix: FailureMatrix }>();
defineEmits<{ all: [] }>();
const links = useLinks();

const MAX_SHOWN = 20;

const overview = useOverview();
const isCritical = computed(() => overview.data?.verdict.severity === 'critical');

const parts = computed(() =>
  (['zone', 'node'] as const).flatMap((type) => {
    const all = props.matrix.items.filter((failure) => failure.type === type);
    const { total, harmful, unknown, needNodes } = props.matrix.abridged?.[type] ?? countFailures(all);
    const worst = all.filter(({ verdict }) => verdict !== 'unharmed').slice(0, MAX_SHOWN);
    return total > 0
      ? [{ type, worst, harmful, isSure: unknown === 0, needNodes, survived: total - harmful, total }]
      : [];
  }),
);
</script>

<template>
  <div class="stack failures">
    <div class="row">
      <h2>One failure away</h2>
      <button v-if="parts.length > 0" type="button" class="push link small" @click="$emit('all')">
        See the matrix
      </button>
    </div>
    <StateMessage v-if="parts.length === 0" state="empty" title="No node is Ready">
      There is nothing to lose.
    </StateMessage>
    <UiSection
      v-for="{ type, worst, harmful, isSure, needNodes, survived, total } in parts"
      :key="type"
      :title="`Losing a ${type}: ${formatCount(harmful)} of ${formatCount(total)} ${isSure ? 'would' : 'may'} do harm`"
    >
      <ul v-if="harmful > 0">
        <li v-for="{ name, verdict, summary } in worst" :key="name">
          <RouterLink :to="whatIfLink(links, { type: `lose-${type}`, name })">
            <span class="row">
              <strong class="truncate"><ShortName :name="name" /></strong>
              <VerdictTag class="push" :verdict="verdict" />
            </span>
            <span class="soft small wrap">{{ summary }}</span>
          </RouterLink>
        </li>
      </ul>
      <p v-if="harmful > MAX_SHOWN">
        <button type="button" class="link small" @click="$emit('all')">
          {{ formatCount(harmful - MAX_SHOWN) }} more
        </button>
      </p>
      <UiNote v-if="survived > 0" :severity="isCritical ? 'info' : 'good'" class="small">
        Losing {{ survived > 1 ? 'any one of ' : '' }}the
        {{ counted(survived, harmful > 0 ? `other ${type}` : type) }} does no {{ isCritical ? 'further ' : '' }}harm.
        <template v-if="needNodes > 0"
          >For {{ formatCount(needNodes) }} of them, an autoscaler has to add nodes.</template
        >
      </UiNote>
    </UiSection>
    <p v-for="note in matrix.notes" :key="note" class="faint small">{{ note }}</p>
  </div>
</template>

<style scoped>
.failures {
  gap: 12px;
}
ul {
  margin: -4px -8px;
}
a {
  display: grid;
  grid-template-columns: minmax(0, 1fr);
  gap: 2px;
  padding: 8px;
  border-radius: var(--radius);
}
a:hover {
  background: var(--hover);
}
strong {
  font-weight: 560;
}
</style>
