<script setup lang="ts">
import type { Pod } from '@bayplan/api/inventory';
import type { NodeSharing } from '@bayplan/api/usage';
import { computed } from 'vue';
import { CPU, MEMORY, roomOf, type Sized } from '../capacity/resources';
import { useAccess } from '../data/access';
import { useAllPages, useApi } from '../data/use-api';
import { shareOf } from '@bayplan/format';
import { describeOthers } from '../map/others';
import { amountColumn, countColumn, linkColumn, shareColumn, textColumn } from '../ui/columns';
import DataTable from '../ui/DataTable.vue';
import ResourceView from '../ui/ResourceView.vue';
import ShortName from '../ui/ShortName.vue';
import StateMessage from '../ui/StateMessage.vue';
import type { Column } from '../ui/table';
import TableCard from '../ui/TableCard.vue';
import UiSegmented from '../ui/UiSegmented.vue';
import { useLinks } from '../url/links';
import { useQuery } from '../url/query';
import { podSubject, qualifiedName, workloadSubject } from '../url/subject';
import { standingOf } from '../why/pod-standing';

type Row = Pod & { share?: NodeSharing['pods'][number] };

/** Without `shared` there is no machine to share: the node is virtual, or gone. */
const props = defineProps<{ node: string; shared: boolean }>();

const VIEWS = [
  { value: 'pods', label: 'Pods' },
  { value: 'cpu', label: 'CPU share' },
  { value: 'memory', label: 'Memory and eviction' },
] as const;
const EXPLANATIONS = {
  cpu: 'A request is a guarantee. When every pod wants all it can get, the CPU is divided in proportion to requests, up to each limit.',
  memory: 'When memory runs short the kubelet evicts in this order: pods above their request first, then by priority.',
};

const links = useLinks();
const wanted = useQuery('table', 'pods', ['pods', 'cpu', 'memory']);
const view = computed(() => (props.shared ? wanted.value : 'pods'));
const pods = useAllPages('pods', () => ({ node: props.node }), { intervalMs: 3000 });
const { limitedTo } = useAccess();
const needsShares = () => view.value !== 'pods' || (props.shared && limitedTo.value);
const sharing = useApi('nodes/{name}/sharing', () => (needsShares() ? { name: props.node } : undefined), {
  intervalMs: 3000,
});

const rows = computed((): Row[] | undefined => {
  if (view.value === 'pods' || !pods.data) return pods.data;
  const byKey = new Map(pods.data.map((pod) => [qualifiedName(pod), pod]));
  const shares =
    view.value === 'cpu'
      ? sharing.data?.pods.toSorted((a, b) => b.cpuMillis.contended - a.cpuMillis.contended)
      : sharing.data?.pods;
  return shares?.flatMap((share) => {
    const pod = byKey.get(qualifiedName(share));
    return pod ? [{ ...pod, share }] : [];
  });
});

function shareColumns(resource: Sized): Column<Row>[] {
  const of = (row: Row) => row.share?.[resource.key];
  const orNone = { ...resource, format: (limit: number | null) => (limit === null ? 'None' : resource.format(limit)) };
  return [
    amountColumn('guaranteed', 'Guaranteed', 104, resource, (row) => of(row)?.guaranteed ?? null),
    amountColumn('used', 'Used', 92, resource, (row) => of(row)?.used ?? null),
    shareColumn('of-request', 'Of its request', 112, (row) => shareOf(of(row)?.used, of(row)?.guaranteed ?? 0)),
    amountColumn('limit', 'Limit', 92, orNone, (row) => of(row)?.limit ?? null),
  ];
}

const POD = linkColumn<Row>('pod', 'Pod', 280, podSubject, { qualified: true });
const QOS = textColumn('qos', 'Class', 104, (row: Row) => row.share?.qosClass ?? null);
const COLUMNS: Record<typeof view.value, Column<Row>[]> = {
  pods: [
    POD,
    textColumn('workload', 'Workload', 220, ({ workload }) => workload && `${workload.kind} ${workload.name}`),
    textColumn('state', 'State', 104, (pod) => standingOf(pod).label),
    ...[CPU, MEMORY].flatMap((resource) => [
      amountColumn(
        `${resource.name}-requested`,
        `${resource.label} requested`,
        140,
        resource,
        (row: Row) => row.requested[resource.key],
      ),
      amountColumn(
        `${resource.name}-used`,
        `${resource.label} used`,
        112,
        resource,
        (row: Row) => row.used?.[resource.key] ?? null,
      ),
    ]),
  ],
  cpu: [
    POD,
    QOS,
    ...shareColumns(CPU),
    amountColumn('contended', 'Under contention', 140, roomOf(CPU), (row) => row.share?.cpuMillis.contended ?? null),
  ],
  memory: [
    countColumn('rank', 'Order', 68, (row) => row.share?.eviction.rank ?? null),
    POD,
    QOS,
    countColumn('priority', 'Priority', 112, (row) => row.share?.priority ?? null),
    ...shareColumns(MEMORY),
    textColumn('why', 'Why', 250, (row) => row.share?.eviction.reason ?? null),
  ],
};
</script>

<template>
  <TableCard v-if="shared || rows?.length" :title="view === 'pods' ? 'Pods' : 'How it is shared'">
    <template v-if="shared" #actions><UiSegmented v-model="wanted" label="Show" :options="VIEWS" /></template>
    <template v-if="view !== 'pods' || sharing.data?.others" #summary>
      <p v-if="sharing.data?.others" class="small">Besides yours: {{ describeOthers(sharing.data.others) }}.</p>
      <p v-if="view !== 'pods'" class="small">
        {{ EXPLANATIONS[view] }} <span class="faint">{{ sharing.data?.usageBasis.note }}</span>
      </p>
    </template>
    <ResourceView v-if="!pods.data" :resource="pods" what="the pods" />
    <ResourceView v-else-if="!rows" :resource="sharing" what="the shares" />
    <StateMessage
      v-else-if="rows.length === 0"
      state="empty"
      :title="limitedTo ? 'No pod of yours runs here' : 'No pod runs here'"
    />
    <DataTable
      v-else
      :label="`Pods on ${node}`"
      noun="pod"
      :rows="rows"
      :columns="COLUMNS[view]"
      :row-key="qualifiedName"
    >
      <template #workload="{ row }">
        <RouterLink v-if="row.workload" class="row workload" :to="links.page(workloadSubject(row.workload))">
          <span class="faint">{{ row.workload.kind }}</span> <ShortName :name="row.workload.name" />
        </RouterLink>
        <span v-else class="faint">None</span>
      </template>
    </DataTable>
  </TableCard>
</template>

<style scoped>
.workload:hover {
  text-decoration: underline;
}
</style>
