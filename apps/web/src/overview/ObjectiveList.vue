<script setup lang="ts">
import type { ObjectiveStatus } from '@bayplan/api/objectives';
import { describeRecord, NO_OBJECTIVES, NO_OBJECTIVES_HERE, STATE_LABELS } from '@bayplan/api/report-wording';
import { formatDuration } from '@bayplan/format';
import { formatDayAndClock } from '../local-time';
import CopyBlock from '../ui/CopyBlock.vue';
import SubjectLink from '../ui/SubjectLink.vue';
import UiNote from '../ui/UiNote.vue';
import UiSection from '../ui/UiSection.vue';
import UiTag from '../ui/UiTag.vue';
import { useLinks } from '../url/links';
import { findingSubject, qualifiedName } from '../url/subject';

defineProps<{ objectives: readonly ObjectiveStatus[]; isNarrowed: boolean }>();
const links = useLinks();

const TONES = { held: 'good', missed: 'critical', unknown: 'warning' } as const;
const EXAMPLE = 'objectives:\n  - name: tier-1\n    survive: zone\n    namespaces: [shop]';
const SHOWN = 3;
</script>

<template>
  <UiSection class="card" title="Objectives">
    <p v-if="objectives.length === 0 && isNarrowed" class="soft">{{ NO_OBJECTIVES_HERE }}</p>
    <template v-else-if="objectives.length === 0">
      <p class="soft">{{ NO_OBJECTIVES }} Add one to the configuration file:</p>
      <CopyBlock :text="EXAMPLE" label="example" />
    </template>
    <ul v-else class="stack">
      <li v-for="objective in objectives" :key="objective.name" class="stack">
        <p class="row">
          <strong class="wrap">{{ objective.name }}</strong>
          <span class="faint small scope">any {{ objective.survive }}</span>
          <UiTag class="push" :tone="TONES[objective.state]">{{ STATE_LABELS[objective.state] }}</UiTag>
        </p>
        <p class="soft wrap">{{ objective.message }}</p>
        <p v-if="objective.missed > 0" class="small wrap">
          Cause and fix:
          <template v-for="({ findingId, workload }, index) in objective.misses.slice(0, SHOWN)" :key="findingId"
            >{{ index > 0 ? ', ' : ''
            }}<SubjectLink :subject="findingSubject({ id: findingId })">{{
              qualifiedName(workload)
            }}</SubjectLink></template
          ><template v-if="objective.missed > SHOWN"
            >,
            <RouterLink class="link" :to="links.to(['findings'], { rule: 'objective-missed', search: objective.name })"
              >all {{ objective.missed }}</RouterLink
            ></template
          >.
          <RouterLink class="link" :to="links.to(['plan'], { objective: objective.name })"
            >Plan the fixes together</RouterLink
          >
        </p>
        <UiNote v-if="objective.loads.length > 0" class="soft small" severity="warning">{{
          objective.loads.join(' ')
        }}</UiNote>
        <p v-if="describeRecord(objective)" class="small">{{ describeRecord(objective) }}</p>
        <p
          v-for="{ from, to, cause } in objective.history?.misses.slice(0, SHOWN)"
          :key="from"
          class="faint small wrap"
        >
          <RouterLink class="link" :to="links.to(['overview'], { at: from })">{{
            formatDayAndClock(from)
          }}</RouterLink>: missed for {{ formatDuration(Date.parse(to) - Date.parse(from)) }}. {{ cause }}
        </p>
      </li>
    </ul>
  </UiSection>
</template>

<style scoped>
li {
  gap: 4px;
}
li + li {
  padding-top: 12px;
  border-top: var(--hairline);
}
strong {
  font-weight: 560;
}
.scope {
  flex: none;
}
</style>
