<script setup lang="ts">
import type { Capacity, NodePacking, Packing } from '@bayplan/api/capacity';
import { computed } from 'vue';
import { useRoute } from 'vue-router';
import { useApi, useFirstItems } from '../data/use-api';
import { shareOf } from '@bayplan/format';
import { amountColumn, countColumn, shareColumn, textColumn, widthToFit } from '../ui/columns';
import CutNote from '../ui/CutNote.vue';
import DataTable from '../ui/DataTable.vue';
import ResourceView from '../ui/ResourceView.vue';
import ShortName from '../ui/ShortName.vue';
import type { Column } from '../ui/table';
import TableCard from '../ui/TableCard.vue';
import UiSegmented from '../ui/UiSegmented.vue';
import { useLinks } from '../url/links';
import { patched, useQuery } from '../url/query';
import { nodeSubject } from '../url/subject';
import { conditionOf, requestsOf } from './largest-pod';
import PackingBar from './PackingBar.vue';
import { amountsOf, roomOf, type Packed, type ResourceKind } from './resources';

type Row = Packed &
  Partial<Pick<Packing, 'nodes' | 'largestPod'> & Omit<NodePacking, 'name'>> & { name: string | null };

/** A pool narrows the nodes and the zones, and is picked out among the pools. A zone does the same. */
const props = defineProps<{ capacity: Capacity; resource: ResourceKind; pool?: string; zone?: string }>();

const GROUPINGS = [
  { value: 'pool', label: 'Pool' },
  { value: 'zone', label: 'Zone' },
  { value: 'node', label: 'Node' },
] as const;
const FIRST_NODES = 200;
const RUN_OUT = { cpu: 'CPU', memory: 'memory', pods: 'pod slots' };

const [route, links] = [useRoute(), useLinks()];
const by = useQuery('by', 'pool', ['pool', 'zone', 'node']);
const { list: nodes, loadAll } = useFirstItems(
  'capacity/nodes',
  () => (by.value === 'node' ? { pool: props.pool, zone: props.zone } : undefined),
  FIRST_NODES,
  {
    intervalMs: 15_000,
  },
);
const isAcross = computed(() => (by.value === 'pool' ? props.zone : by.value === 'zone' && props.pool));
const across = useApi('capacity', () => (isAcross.value ? { pool: props.pool, zone: props.zone } : undefined), {
  intervalMs: 15_000,
});
const rows = computed((): Row[] | undefined =>
  by.value === 'node' ? nodes.data?.items : (isAcross.value ? across.data : props.capacity)?.[`${by.value}s`],
);
const title = computed(() => {
  const scope = props.pool ? `pool ${props.pool}` : props.zone && `zone ${props.zone}`;
  const where = scope && (by.value === 'node' || isAcross.value ? scope : 'the whole cluster');
  return `${props.resource.label} by ${by.value}${where ? ` in ${where}` : ''}`;
});

function largestPodOf({ largestPod }: Row): string {
  return largestPod
    ? [requestsOf(largestPod.byCpu), conditionOf(largestPod.byCpu)].filter(Boolean).join(', ')
    : 'None fits';
}

const conditions = computed(() =>
  (rows.value ?? []).map(({ largestPod }) => (largestPod ? conditionOf(largestPod.byCpu) : '')),
);

function noteOn({ schedulable, exhausted = [], taints = [] }: Row): string {
  if (!schedulable) return 'Cordoned or down';
  const runOut = exhausted.length > 0 ? [`Out of ${exhausted.map((name) => RUN_OUT[name]).join(', ')}`] : [];
  return [...runOut, ...taints].join('; ');
}

const of = (row: Row) => amountsOf(row, props.resource);
const REQUESTED = shareColumn('requested', 'Requested', 160, (row: Row) =>
  shareOf(of(row).requested, of(row).allocatable),
);

const columns = computed((): Column<Row>[] => {
  const { resource } = props;
  const amount = (key: 'allocatable' | 'daemonSets' | 'stranded', label: string) =>
    amountColumn(key, label, 100, key === 'daemonSets' ? resource : roomOf(resource), (row: Row) => of(row)[key]);
  const measured = [
    shareColumn('used', 'Used', 68, (row: Row) => shareOf(of(row).used, of(row).measured)),
    shareColumn('limits', 'Limits', 72, (row: Row) => shareOf(of(row).limits || null, of(row).allocatable)),
  ];
  const isNode = by.value === 'node';
  return [
    textColumn('name', { pool: 'Pool', zone: 'Zone', node: 'Node' }[by.value], isNode ? 300 : 128, (row) => row.name),
    ...(isNode ? [] : [countColumn('nodes', 'Nodes', 72, (row: Row) => row.nodes ?? null)]),
    REQUESTED,
    ...(resource.key ? measured : []),
    amount('allocatable', 'Allocatable'),
    amount('daemonSets', 'DaemonSets'),
    amountColumn('free', 'Free', 100, roomOf(resource), (row) => of(row).free - of(row).stranded),
    amount('stranded', 'Stranded'),
    isNode
      ? textColumn('note', 'Note', widthToFit((rows.value ?? []).map(noteOn), 150), noteOn)
      : textColumn('largest', 'Largest pod that fits', widthToFit(conditions.value, 190), largestPodOf),
  ];
});

const linkTo = (name: string) =>
  by.value === 'node'
    ? links.page(nodeSubject(name))
    : { query: patched(route.query, { pool: undefined, zone: undefined, [by.value]: name, by: 'node' }) };
</script>

<template>
  <TableCard :title="title">
    <template #actions><UiSegmented v-model="by" label="Group by" :options="GROUPINGS" /></template>
    <template v-if="nodes.data?.more" #summary>
      <CutNote @all="loadAll"
        >The table, its sorting and its export have only the first {{ FIRST_NODES }} nodes by name.</CutNote
      >
    </template>
    <DataTable
      v-if="rows"
      :label="title"
      :noun="by"
      :rows="rows"
      :columns="columns"
      :row-key="({ name }) => name ?? ''"
      :selected-key="by === 'node' ? undefined : props[by]"
    >
      <template #name="{ row }">
        <RouterLink v-if="row.name" class="link truncate" :to="linkTo(row.name)"
          ><ShortName :name="row.name"
        /></RouterLink>
        <span v-else class="faint">No {{ by }}</span>
      </template>
      <template #requested="{ row }">
        <PackingBar :amounts="of(row)" />
        <span class="share">{{ REQUESTED.text?.(row) }}</span>
      </template>
      <template #largest="{ row }">
        <span v-if="row.largestPod" class="largest" :title="largestPodOf(row)">
          <span class="truncate">{{ requestsOf(row.largestPod.byCpu) }}</span>
          <span class="truncate soft small">{{ conditionOf(row.largestPod.byCpu) }}</span>
        </span>
        <span v-else class="faint">{{ largestPodOf(row) }}</span>
      </template>
    </DataTable>
    <ResourceView v-else-if="by === 'node'" :resource="nodes" what="the nodes" />
    <ResourceView v-else :resource="across" :what="`the ${by}s`" />
  </TableCard>
</template>

<style scoped>
.largest {
  display: grid;
  line-height: 1.2;
}
.share {
  flex: 0 0 38px;
  text-align: right;
}
</style>
