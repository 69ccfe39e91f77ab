<script setup lang="ts">
import type { Simulation } from '@bayplan/api/simulation';
import {
  groupAlike,
  isAiling,
  mayComeBack,
  shownOutcomeOf,
  troubledIn,
  type ShownOutcome,
} from '@bayplan/api/simulation-digest';
import { computed } from 'vue';
import { capitalised, counted, formatCount, namedNodes } from '@bayplan/format';
import { useAsOf } from '../ui/as-of';
import SeverityGlyph from '../ui/SeverityGlyph.vue';
import ShortName from '../ui/ShortName.vue';
import SubjectLink from '../ui/SubjectLink.vue';
import UiSection from '../ui/UiSection.vue';
import { useLinks } from '../url/links';
import { isAnonymous, nodeSubject, podSubject, qualifiedName, workloadSubject } from '../url/subject';
import BeforeAndAfter from './BeforeAndAfter.vue';
import { OUTCOMES, sizeOf, type SimulatedPod } from './outcomes';
import NodesAdded from './NodesAdded.vue';
import OutcomeTally from './OutcomeTally.vue';
import ShortList from './ShortList.vue';
import UpgradeOutcome from './UpgradeOutcome.vue';
import VerdictTag from './VerdictTag.vue';

const props = defineProps<{ simulation: Simulation }>();
defineEmits<{ show: [table: 'pods' | 'workloads', outcome?: ShownOutcome] }>();
const links = useLinks();
const asOf = useAsOf();

const UNPLACED = [
  ['stranded', 'Pods that do not start'],
  ['blocked', 'Pods that stay'],
  ['waiting', 'Pods that wait'],
  ['lost', 'Pods that are lost for good'],
  ['failed', 'Pods whose Job fails'],
  ['unknown', 'Pods that could not be checked'],
  ['removed', 'Pods that are removed'],
  ['replaced', 'Pods that new ones replace'],
] as const;

const having = (outcome: ShownOutcome) => props.simulation.pods.filter((pod) => shownOutcomeOf(pod) === outcome);
const troubled = computed(() => troubledIn(props.simulation.workloads));
const whole = computed(() => props.simulation.abridged);
/** A node that the steps add has no page to go to. */
const added = computed(
  () => new Set(props.simulation.nodes.flatMap(({ name, change }) => (change === 'added' ? name : []))),
);
const placed = computed(() => having('placed'));
const unplaced = computed(() =>
  UNPLACED.map(([outcome, title]) => {
    const pods = having(outcome);
    const { count, groups } = whole.value?.outcomes[outcome] ?? { count: pods.length, groups: groupAlike(pods) };
    return { outcome, title, tone: OUTCOMES[outcome].tone, count, groups };
  }),
);
const fateOf = (row: Simulation['workloads'][number]) =>
  row.replicasAfter > 0
    ? `back with ${row.replicasAfter} of ${row.replicasBefore}`
    : mayComeBack(row)
      ? 'may stay down'
      : 'stays down';
const hasPage = (pod: SimulatedPod) => pod.fromNode !== null && !isAnonymous(pod);
const pageOf = (pod: SimulatedPod) => links.page(pod.workload ? workloadSubject(pod.workload) : podSubject(pod));
</script>

<template>
  <div class="stack outcome">
    <div class="stack" role="status">
      <p>
        <VerdictTag
          :verdict="simulation.verdict"
          :is-ailing="whole?.isAiling ?? isAiling(simulation.workloads)"
          :new-nodes="simulation.nodesAdded.length"
        />
      </p>
      <p class="wrap">
        <span v-if="asOf" class="faint">{{ capitalised(asOf) }}: </span>{{ simulation.summary }}
      </p>
    </div>
    <p v-if="simulation.money" class="soft wrap">{{ simulation.money.message }}</p>
    <OutcomeTally :simulation="simulation" />
    <ShortList
      v-slot="{ item }"
      title="Down at once"
      :items="troubled.down"
      :count="whole?.workloads.down"
      @all="$emit('show', 'workloads')"
    >
      <p class="row">
        <SeverityGlyph :severity="item.replicasAfter === 0 && !mayComeBack(item) ? 'critical' : 'warning'" />
        <component
          :is="isAnonymous(item) ? 'span' : 'RouterLink'"
          class="truncate name"
          :to="isAnonymous(item) ? undefined : links.page(workloadSubject(item))"
        >
          <ShortName :name="qualifiedName(item)" />
        </component>
        <span class="push soft small amount">
          {{ fateOf(item) }}
        </span>
      </p>
    </ShortList>
    <ShortList
      v-slot="{ item }"
      title="Workloads that are preempted"
      :items="troubled.preempted"
      :count="whole?.workloads.preempted"
      @all="$emit('show', 'workloads')"
    >
      <p class="row">
        <SeverityGlyph severity="warning" />
        <component
          :is="isAnonymous(item) ? 'span' : 'RouterLink'"
          class="truncate name"
          :to="isAnonymous(item) ? undefined : links.page(workloadSubject(item))"
        >
          <ShortName :name="qualifiedName(item)" />
        </component>
        <span class="push soft small amount">{{ counted(item.preempted, 'pod') }}</span>
      </p>
    </ShortList>
    <ShortList
      v-slot="{ item }"
      title="Rollouts that never finish"
      :items="troubled.hung"
      :count="whole?.workloads.hung"
      @all="$emit('show', 'workloads')"
    >
      <p class="row"><SeverityGlyph severity="warning" /><ShortName class="name" :name="qualifiedName(item)" /></p>
    </ShortList>
    <ShortList v-slot="{ item }" title="Budgets that block the drain" :items="simulation.budgets" :most="Infinity">
      <p class="row"><SeverityGlyph severity="warning" /><ShortName class="name" :name="qualifiedName(item)" /></p>
      <p class="soft small why">Keeps {{ counted(item.blockedPods, 'pod') }} on {{ namedNodes(item.nodes) }}.</p>
    </ShortList>
    <UpgradeOutcome v-if="simulation.upgrade" :upgrade="simulation.upgrade" />
    <ShortList
      v-for="{ outcome, title, tone, count, groups } in unplaced"
      :key="outcome"
      v-slot="{ item }"
      :title="title"
      :items="groups"
      :count="count"
      @all="$emit('show', 'pods', outcome)"
    >
      <p class="row">
        <SeverityGlyph :severity="tone ?? 'info'" />
        <!-- A pod that the steps create may have no page to go to. -->
        <component
          :is="hasPage(item.pod) ? 'RouterLink' : 'span'"
          class="truncate name"
          :to="hasPage(item.pod) ? pageOf(item.pod) : undefined"
        >
          <ShortName :name="qualifiedName(item.pod.workload ?? item.pod)" />
        </component>
        <span class="push soft small amount">{{ counted(item.count, 'pod') }}</span>
      </p>
      <p v-if="item.reason" class="soft small why">{{ item.reason }}</p>
    </ShortList>
    <NodesAdded :nodes="simulation.nodesAdded" />
    <ShortList
      v-slot="{ item }"
      title="Where pods land"
      :items="placed"
      :count="whole?.outcomes['placed']?.count"
      :most="8"
      @all="$emit('show', 'pods', 'placed')"
    >
      <p class="small landing">
        <ShortName :name="qualifiedName(item)" />
        <SubjectLink v-if="item.toNode && !added.has(item.toNode)" class="truncate" :subject="nodeSubject(item.toNode)">
          <ShortName :name="item.toNode" />
        </SubjectLink>
        <ShortName v-else class="soft" :name="item.toNode ?? ''" />
      </p>
    </ShortList>
    <BeforeAndAfter :before="simulation.before" :after="simulation.after" />
    <p v-if="simulation.pods.length > 0" class="row small tables">
      <button type="button" class="link" @click="$emit('show', 'pods')">
        Table of pods ({{ formatCount(sizeOf(simulation).pods) }})
      </button>
      <button type="button" class="link" @click="$emit('show', 'workloads')">
        Table of workloads ({{ formatCount(sizeOf(simulation).workloads) }})
      </button>
    </p>
    <UiSection v-if="simulation.notes.length > 0" title="Left out or assumed">
      <p v-for="note in simulation.notes" :key="note" class="soft small wrap">{{ note }}</p>
    </UiSection>
  </div>
</template>

<style scoped>
.outcome {
  gap: 16px;
}
.name {
  font-weight: 560;
}
a.name:hover {
  text-decoration: underline;
}
.amount {
  flex: none;
}
.why {
  padding-left: 22px;
}
.landing {
  display: grid;
  grid-template-columns: minmax(0, 3fr) minmax(0, 2fr);
  gap: 12px;
}
.tables {
  flex-wrap: wrap;
  gap: 4px 16px;
}
</style>
