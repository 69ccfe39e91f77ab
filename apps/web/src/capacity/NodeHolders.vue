<script setup lang="ts">
import type { ScaleDownHolder } from '@bayplan/api/scale-down';
import { describeHeld } from '@bayplan/api/scale-down-wording';
import FirstFew from '../ui/FirstFew.vue';
import SubjectLink from '../ui/SubjectLink.vue';
import UiTag from '../ui/UiTag.vue';
import { podSubject, qualifiedName, workloadKeyOf, workloadSubject } from '../url/subject';

defineProps<{ holders: readonly ScaleDownHolder[] }>();

const subjectOf = ({ workload }: ScaleDownHolder) =>
  workload.kind === 'Pod' ? podSubject(workload) : workloadSubject(workload);

const heldBy = ({ alone, withOthers }: ScaleDownHolder) =>
  [
    alone.nodes > 0 && `Alone: ${describeHeld(alone)}.`,
    withOthers.nodes > 0 && `With others: ${describeHeld(withOthers)}.`,
  ]
    .filter(Boolean)
    .join(' ');
</script>

<template>
  <h3 class="small">Who holds the most nodes</h3>
  <FirstFew v-slot="{ shown }" name="holders" :items="holders" :count="5">
    <ol class="holders" aria-label="Workloads that hold nodes">
      <li v-for="holder in shown" :key="workloadKeyOf(holder.workload)">
        <SubjectLink class="wrap" :subject="subjectOf(holder)">{{ qualifiedName(holder.workload) }}</SubjectLink>
        <span class="row codes"
          ><UiTag v-for="code in holder.codes" :key="code">{{ code }}</UiTag></span
        >
        <span class="small"
          >{{ heldBy(holder) }} <strong v-if="holder.money">{{ holder.money.message }}</strong></span
        >
      </li>
    </ol>
  </FirstFew>
</template>

<style scoped>
h3 {
  margin-top: 8px;
}
strong {
  color: var(--text);
  font-weight: 600;
}
.holders {
  display: grid;
  gap: 8px;
  margin-bottom: 8px;
}
li {
  display: flex;
  flex-wrap: wrap;
  align-items: center;
  gap: 4px 12px;
}
.codes {
  flex-wrap: wrap;
  gap: 4px;
}
@media (width >= 1040px) {
  .holders {
    grid-template-columns: fit-content(40%) fit-content(30%) minmax(0, 1fr);
  }
  li {
    display: grid;
    grid-column: 1 / -1;
    grid-template-columns: subgrid;
  }
}
</style>
