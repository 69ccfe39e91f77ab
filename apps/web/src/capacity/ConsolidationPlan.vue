<script setup lang="ts">
import { useMediaQuery } from '@vueuse/core';
import { computed } from 'vue';
import { agree, counted, formatBytesRoom, formatCount, formatCpuRoom, shortNodeName } from '@bayplan/format';
import { formatInstant } from '../local-time';
import CutNote from '../ui/CutNote.vue';
import DataTable from '../ui/DataTable.vue';
import ResourceView from '../ui/ResourceView.vue';
import StateMessage from '../ui/StateMessage.vue';
import SubjectLink from '../ui/SubjectLink.vue';
import TableCard from '../ui/TableCard.vue';
import UiButton from '../ui/UiButton.vue';
import UiMeter from '../ui/UiMeter.vue';
import UiNote from '../ui/UiNote.vue';
import { useLinks } from '../url/links';
import { nodeSubject, qualifiedName, workloadKeyOf, workloadSubject } from '../url/subject';
import { whatIfLink } from '../what-if/steps';
import NextCommand from './NextCommand.vue';
import { HOLD_COLUMNS, moveColumns, progressOf, type Hold, type Move } from './plan-columns';
import PlanList from './PlanList.vue';
import { isDone } from './progress';
import { usePlan } from './use-plan';

const props = defineProps<{ pool?: string; zone?: string }>();
const links = useLinks();
const shown = usePlan(() => ({ pool: props.pool, zone: props.zone }));
/** Here the tables would have to be scrolled sideways. */
const isNarrow = useMediaQuery('(width < 1040px)');

/** More would make a link longer than proxies allow. */
const MAX_DRAINS_IN_A_LINK = 50;
const MAX_WORKLOADS_NAMED = 12;

const plan = computed(() => shown.plan);
const isFollowed = computed(() => shown.followedSince !== undefined);
const title = computed(() => {
  const name = isFollowed.value ? (plan.value?.scope?.pool ?? plan.value?.scope?.zone) : (props.pool ?? props.zone);
  return name ? `Consolidation of ${name}` : 'Consolidation';
});
const left = computed(() => shown.steps.filter((step) => !isDone(step)));
const done = computed(() => shown.steps.length - left.value.length);
const drains = computed(() => left.value.map(({ node }) => ({ type: 'drain', name: node }) as const));

const moves = computed(() => {
  const interrupted = new Set(plan.value?.interrupted.map(workloadKeyOf));
  // A node that holds only DaemonSet pods has no move, and still has its row.
  return shown.steps.flatMap((drain, index) =>
    (drain.moves.length > 0 ? drain.moves : [{ pod: null, toNode: null, workload: null }]).map(
      ({ pod, toNode, workload }): Move => ({
        ...drain,
        step: index + 1,
        pod,
        toNode,
        interrupts: workload !== null && interrupted.has(workloadKeyOf(workload)),
      }),
    ),
  );
});
/** Only those that are yet to be. */
const interrupted = computed(() => {
  if (plan.value?.abridged) return plan.value.interrupted;
  const toMove = new Set(
    left.value.flatMap((drain) => drain.moves.map(({ workload }) => workload && workloadKeyOf(workload))),
  );
  return plan.value?.interrupted.filter((workload) => toMove.has(workloadKeyOf(workload))) ?? [];
});
const interruptedCount = computed(() => plan.value?.abridged?.interrupted ?? interrupted.value.length);
const holds = computed(() =>
  (isFollowed.value ? [] : (plan.value?.keptAlive ?? [])).flatMap(({ node, fullness, blockers }) =>
    blockers.map(({ pod, message }): Hold => ({ node, fullness, pod, message })),
  ),
);
const scarcest = computed(() => {
  const resource = plan.value?.lowerBound.resource;
  return resource === 'pods' ? resource : `${resource === 'cpu' ? 'CPU' : (resource ?? 'all')} requests`;
});
</script>

<template>
  <TableCard :title="title" :aria-busy="shown.resource.loading">
    <template v-if="shown.steps.length > 0 && !plan?.abridged" #actions>
      <UiButton
        v-if="drains.length > 0 && drains.length <= MAX_DRAINS_IN_A_LINK"
        icon="branch"
        :to="whatIfLink(links, ...drains)"
      >
        What if I drain {{ done > 0 ? 'the rest' : agree(drains.length, 'it', 'them') }}
      </UiButton>
      <UiButton v-if="isFollowed" @click="shown.drop">{{
        left.length > 0 ? 'Stop following' : 'Make a new plan'
      }}</UiButton>
      <UiButton v-else-if="shown.canFollow" @click="shown.follow">Follow this plan</UiButton>
    </template>
    <template v-if="plan && shown.resource.data" #summary>
      <template v-if="shown.followedSince !== undefined">
        <p role="status">
          <strong>{{ formatCount(done) }} of {{ counted(shown.steps.length, 'node') }} emptied.</strong>
          You are following the plan of {{ formatInstant(shown.followedSince) }}.
          <template v-if="left.length > 0">If much has been deployed since, check it with its what-if.</template>
        </p>
        <UiMeter label="Nodes emptied" :share="done / shown.steps.length" />
      </template>
      <p v-else>
        <template v-if="shown.steps.length > 0">
          <strong
            >{{ formatCount(plan.abridged?.emptied ?? shown.steps.length) }} of
            {{ counted((plan.scope ?? plan).nodes, 'node') }} could be emptied</strong
          >
          under every hard rule, wherever the scheduler puts each pod. That frees
          {{ formatCpuRoom(plan.freed.cpuMillis) }} and {{ formatBytesRoom(plan.freed.memoryBytes) }}.
          <template v-if="plan.scope">Their pods may land anywhere in the cluster. </template>
        </template>
        By the sum of {{ scarcest }} alone, at least {{ formatCount(plan.lowerBound.nodes) }} of the cluster's
        {{ counted(plan.nodes, 'node') }} must stay.
      </p>
      <p v-if="plan.money && shown.steps.length > 0">{{ plan.money.message }}</p>
      <UiNote v-for="warning in plan.warnings" :key="warning" severity="warning">{{ warning }}</UiNote>
      <UiNote v-if="interrupted.length > 0" severity="warning">
        It interrupts {{ counted(interruptedCount, 'workload') }}, which {{ agree(interruptedCount, 'is', 'are') }} down
        until new pods start:
        <template v-for="(workload, index) in interrupted.slice(0, MAX_WORKLOADS_NAMED)" :key="workloadKeyOf(workload)"
          >{{ index > 0 ? ', ' : ''
          }}<SubjectLink :subject="workloadSubject(workload)">{{ qualifiedName(workload) }}</SubjectLink></template
        >{{ interrupted.length > MAX_WORKLOADS_NAMED ? ', and the others marked below' : '' }}.
      </UiNote>
      <CutNote v-if="plan.abridged" @all="shown.loadWhole">
        Below are the first {{ formatCount(plan.emptied.length) }} of {{ counted(plan.abridged.emptied, 'drain')
        }}<template v-if="plan.abridged.keptAlive > plan.keptAlive.length"
          >, and {{ formatCount(plan.keptAlive.length) }} of {{ counted(plan.abridged.keptAlive, 'node') }} that are
          kept alive</template
        >. The commands come with the whole plan.
      </CutNote>
      <NextCommand
        v-if="plan.command"
        :steps="shown.steps"
        :cordon="plan.command"
        :pending-pods="shown.pendingPods"
        :can-follow="shown.canFollow"
      />
      <p v-if="!isFollowed" class="faint small">{{ plan.notes.join(' ') }}</p>
    </template>
    <ResourceView :resource="shown.resource" :what="isFollowed ? 'the progress of the plan' : 'the consolidation plan'">
      <template #offer>Bayplan can search for the nodes that could be emptied, and rehearse their drains.</template>
      <StateMessage v-if="moves.length === 0" state="empty" title="No node can be emptied">
        {{ holds.length > 0 ? 'The nearly empty ones are held, as below.' : 'Each has pods that cannot move.' }}
      </StateMessage>
      <PlanList
        v-else-if="isNarrow"
        v-slot="{ row }"
        name="moves"
        label="Consolidation moves"
        :rows="moves"
        :note-of="(move) => `Step ${move.step}${isFollowed ? ` · ${progressOf(move)}` : ''} ·`"
      >
        {{ row.pod ?? 'Nothing has to move' }}
        <p v-if="row.toNode" class="faint">
          {{ row.interrupts ? 'Interrupts its workload. ' : '' }}Likely to land on
          <SubjectLink :subject="nodeSubject(row.toNode)">{{ shortNodeName(row.toNode) }}</SubjectLink>
        </p>
      </PlanList>
      <DataTable
        v-else
        sort-key="sort-moves"
        label="Consolidation moves"
        :noun="moves.every(({ pod }) => pod) ? 'move' : 'row'"
        :rows="moves"
        :columns="moveColumns(isFollowed)"
        :row-key="({ node, pod }) => `${node} ${pod}`"
      />
    </ResourceView>
  </TableCard>
  <TableCard v-if="holds.length > 0" title="What keeps nearly empty nodes alive">
    <PlanList v-if="isNarrow" v-slot="{ row }" name="held" label="Nodes kept alive" :rows="holds">
      {{ row.pod }}
      <p class="faint">{{ row.message }}</p>
    </PlanList>
    <DataTable
      v-else
      sort-key="sort-held"
      label="Nodes kept alive"
      noun="reason"
      :rows="holds"
      :columns="HOLD_COLUMNS"
      :row-key="({ node, pod, message }) => `${node} ${pod} ${message}`"
    />
  </TableCard>
</template>

<style scoped>
strong {
  color: var(--text);
  font-weight: 600;
}
</style>
