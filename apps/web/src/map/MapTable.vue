<script setup lang="ts">
import { computed } from 'vue';
import { formatPercent } from '../format';
import DataTable from '../ui/DataTable.vue';
import SeverityGlyph from '../ui/SeverityGlyph.vue';
import StateMessage from '../ui/StateMessage.vue';
import type { Column } from '../ui/table';
import { useQuery } from '../url/query';
import { fullnessOf, wasteOf } from './colouring';
import { shortName, type Scene } from './draw/scene';
import { STATE_LABELS, type MapNode } from './model';

const props = defineProps<{ nodes: readonly MapNode[]; scene: Scene }>();
defineEmits<{ pick: [node: MapNode] }>();
const sort = useQuery('sort', 'name');

const capitalised = (noun: string) => (noun.includes('/') ? noun : noun.charAt(0).toUpperCase() + noun.slice(1));

const percentage = (
  key: string,
  label: string,
  shareFor: (node: MapNode) => number | null,
  width = 84,
): Column<MapNode> => ({
  key,
  label,
  csvLabel: `${label} (%)`,
  numeric: true,
  width,
  value(node) {
    const share = shareFor(node);
    return share === null ? null : Math.round(share * 1000) / 10;
  },
  text: (node) => formatPercent(shareFor(node)),
});

const rows = computed(() => props.nodes.filter(({ matching }) => matching !== null));
const columns = computed((): Column<MapNode>[] => {
  const { nouns, colouring, filtered } = props.scene;
  const note: Column<MapNode> = {
    key: 'note',
    label: colouring.title,
    width: 280,
    value: (node) => colouring.noteOf?.(node) ?? null,
  };
  return [
    { key: 'name', label: 'Node', width: 136, value: (node) => node.name },
    ...(colouring.noteOf ? [note] : []),
    { key: 'group', label: capitalised(nouns.group), width: 96, value: (node) => node.group },
    { key: 'block', label: capitalised(nouns.block), width: 84, value: (node) => node.block },
    { key: 'risk', label: 'Risk', width: 58, value: (node) => node.risk },
    { key: 'state', label: 'State', width: 84, value: (node) => STATE_LABELS[node.state] },
    {
      key: 'pods',
      label: filtered ? 'Matching' : 'Pods',
      numeric: true,
      width: filtered ? 88 : 64,
      value: (node) => node.matching,
    },
    percentage('cpu', 'CPU req.', (node) => fullnessOf(node, 'requested', 'cpuMillis')),
    percentage('cpu-used', 'CPU used', (node) => fullnessOf(node, 'used', 'cpuMillis')),
    percentage('memory', 'Mem req.', (node) => fullnessOf(node, 'requested', 'memoryBytes')),
    percentage('memory-used', 'Mem used', (node) => fullnessOf(node, 'used', 'memoryBytes'), 88),
    percentage('waste', 'Waste', wasteOf, 68),
  ];
});
</script>

<template>
  <DataTable
    v-if="rows.length > 0"
    v-model:sort="sort"
    class="nodes"
    label="Nodes"
    noun="node"
    :rows="rows"
    :columns="columns"
    :row-key="(node) => node.name"
    :selected-key="[...scene.selectedNodes][0]"
  >
    <template #name="{ row }">
      <button type="button" class="truncate name" :title="row.name" @click="$emit('pick', row)">
        {{ shortName(row.name) }}
      </button>
    </template>
    <template #risk="{ row }"><SeverityGlyph v-if="row.risk" :severity="row.risk" /><span v-else /></template>
  </DataTable>
  <StateMessage v-else state="empty" title="No node passes the filters" />
</template>

<style scoped>
.nodes {
  flex: 1;
}
.name {
  flex: 1;
  height: 100%;
  font-weight: 500;
}
</style>
