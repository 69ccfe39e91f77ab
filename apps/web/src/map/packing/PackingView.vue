<script setup lang="ts">
import type { MapFilter } from '@bayplan/api/map';
import { useVirtualizer } from '@tanstack/vue-virtual';
import { useElementSize } from '@vueuse/core';
import { computed, nextTick, useTemplateRef, watch } from 'vue';
import { counted } from '@bayplan/format';
import { useShortcuts } from '../../frame/shortcuts';
import { rem, useScale } from '../../ui/scale';
import StateMessage from '../../ui/StateMessage.vue';
import UiButton from '../../ui/UiButton.vue';
import UiNote from '../../ui/UiNote.vue';
import { nodeSubject, podSubject, type Subject } from '../../url/subject';
import { groupTitle } from '../draw/groups';
import type { Scene } from '../draw/scene';
import { arrivalsAt, departuresFrom, type MapNode } from '../model';
import type { Group } from '../seating';
import { usePackedNodes } from '../shown-nodes';
import { boxOf, extentOf, scaleFor } from './blocks';
import PackingHeading from './PackingHeading.vue';
import PackingKey from './PackingKey.vue';
import PackingPicture from './PackingPicture.vue';
import { usePackingSettings } from './settings';

/** Every node that passes the filters, in the map's order. Only those on the screen are fetched and drawn. */
const props = defineProps<{
  groups: readonly Group[];
  scene: Scene;
  filter: MapFilter;
  /** The workload whose pods the selection picks out. */
  pickedOut?: string;
}>();
const emit = defineEmits<{ pick: [subject: Subject]; pickGroup: [name: string] }>();

const [SIDE_PADDING, NODE_HEADING, GROUP_HEADING] = [16, 40, 36];

const { resource, magnification, magnify } = usePackingSettings();
const [scroller, scale] = [useTemplateRef('scroller'), useScale()];
const scrollerSize = useElementSize(scroller);
const width = computed(() => Math.max(200, scrollerSize.width.value / scale.value - 2 * SIDE_PADDING));

const rows = computed(() =>
  props.groups.flatMap((group) => {
    const nodes = group.blocks.flatMap(({ seats }) =>
      seats.flatMap((node) => (node && node.matching !== null ? node : [])),
    );
    return nodes.map((node, index) => ({ node, heads: index === 0 ? { group, count: nodes.length } : undefined }));
  }),
);
const sizeOf = (node: MapNode) => {
  const { key } = resource.value;
  return Math.max(node.requested[key], node.class === 'regular' ? node.allocatable[key] : 0);
};
// From all the nodes, so that a filter does not change the scale.
const areaPerUnit = computed(() => {
  const sizes = props.groups.flatMap(({ nodes }) => nodes.map(sizeOf));
  return scaleFor(sizes, width.value) * magnification.value;
});
const boxFor = (amount: number) => boxOf(amount * areaPerUnit.value, width.value);

const virtualizer = useVirtualizer(
  computed(() => {
    const list = rows.value;
    return {
      count: list.length,
      getScrollElement: () => scroller.value,
      getItemKey: (index: number) => `${list[index]?.node.name} ${areaPerUnit.value.toPrecision(2)}`,
      estimateSize(index: number) {
        const { node, heads } = list[index] ?? {};
        return (boxFor(node ? sizeOf(node) : 0).height + NODE_HEADING + (heads ? GROUP_HEADING : 0)) * scale.value;
      },
      overscan: 3,
    };
  }),
);
const visible = computed(() =>
  virtualizer.value.getVirtualItems().flatMap(({ index, start }) => {
    const row = rows.value[index];
    return row ? [{ ...row, index, start }] : [];
  }),
);
const { loaded, byNode } = usePackedNodes(
  () => visible.value.map(({ node }) => node.name),
  () => props.filter,
);
const shown = computed(() => visible.value.map((row) => ({ ...row, packed: byNode.value.get(row.node.name) })));
const isAwaited = computed(() => !loaded.error && shown.value.some(({ node, packed }) => !packed && !node.change));

const hasChanges = computed(() =>
  rows.value.some(({ node }) => node.change !== undefined || arrivalsAt(node) + departuresFrom(node) > 0),
);
const usageNote = computed(
  () => loaded.data?.map(({ usageBasis }) => usageBasis).find(({ source }) => source !== 'reading')?.note,
);

/** A node that is partly on the screen stays where it is, since its pod may just have been clicked. */
function reveal(name: string | undefined) {
  const index = rows.value.findIndex(({ node }) => node.name === name);
  const { startIndex = 0, endIndex = -1 } = virtualizer.value.range ?? {};
  if (index >= 0 && (index < startIndex || index > endIndex))
    virtualizer.value.scrollToIndex(index, { align: 'start' });
}
watch(
  [() => [...props.scene.selectedNodes][0], () => scrollerSize.width.value > 0],
  ([name]) => void nextTick(() => reveal(name)),
  { flush: 'post' },
);

/** Keeps the node that was at the top there. */
watch([magnification, resource], async () => {
  const top = virtualizer.value.range?.startIndex ?? 0;
  await nextTick();
  virtualizer.value.scrollToIndex(top, { align: 'start' });
});
useShortcuts({ '+': () => magnify(1), '=': () => magnify(1), '-': () => magnify(-1), '0': () => magnify(-Infinity) });
</script>

<template>
  <StateMessage v-if="rows.length === 0" state="empty" title="No node passes the filters" />
  <template v-else>
    <UiNote v-if="loaded.error" class="notice small" severity="warning" role="alert">
      The pods could not be loaded. {{ loaded.error.message }}
    </UiNote>
    <UiNote v-if="hasChanges" class="notice small soft" severity="info">
      The blocks are the pods that really run at this instant. Those that arrive or leave are counted beside each node.
    </UiNote>
    <div ref="scroller" class="scroller" :aria-busy="loaded.loading || isAwaited">
      <ul aria-label="Packing of the nodes" :style="{ height: `${virtualizer.getTotalSize()}px` }">
        <li
          v-for="{ node, heads, packed, index, start } in shown"
          :key="`${node.name} ${areaPerUnit.toPrecision(2)}`"
          :ref="(element) => virtualizer.measureElement(element as Element)"
          :data-index="index"
          :aria-posinset="index + 1"
          :aria-setsize="rows.length"
          :class="{ selected: scene.selectedNodes.has(node.name) }"
          :style="{ top: `${start}px` }"
        >
          <h2 v-if="heads" class="row group">
            <button type="button" @click="heads.group.name === null || emit('pickGroup', heads.group.name)">
              {{ groupTitle(heads.group, scene.nouns.group) }}
            </button>
            <span class="faint small">{{ counted(heads.count, 'node') }}</span>
          </h2>
          <div class="node">
            <PackingHeading
              :node="node"
              :packed="packed"
              :resource="resource"
              :selected="scene.selectedNodes.has(node.name)"
              :note="scene.colouring.noteOf?.(node)"
              @pick="emit('pick', nodeSubject(node.name))"
            />
            <PackingPicture
              v-if="packed"
              :packed="packed"
              :resource="resource"
              :box="boxFor(extentOf(packed, resource.key))"
              :selected-pod="scene.selectedPod"
              @pick="emit('pick', podSubject($event))"
            />
            <div v-else-if="node.change !== 'added'" :style="{ height: rem(boxFor(sizeOf(node)).height) }" />
          </div>
        </li>
      </ul>
    </div>
    <div class="row map-foot">
      <PackingKey :nodes="[...byNode.values()]" :resource="resource">
        <li v-if="pickedOut" class="wrap">Picking out the pods of {{ pickedOut }}</li>
        <li v-if="usageNote">{{ usageNote }}</li>
      </PackingKey>
      <div class="push row zoom">
        <UiButton variant="ghost" icon="minus" label="Smaller blocks" @click="magnify(-1)" />
        <UiButton variant="ghost" icon="plus" label="Larger blocks" @click="magnify(1)" />
      </div>
    </div>
  </template>
</template>

<style scoped>
.notice {
  flex: none;
  padding: 6px 16px;
}
.scroller {
  flex: 1;
  min-height: 0;
  overflow: hidden scroll;
  border-bottom: var(--hairline);
  background: var(--surface);
}
.scroller > ul {
  position: relative;
}
.scroller li {
  position: absolute;
  width: 100%;
}
.group {
  height: 36px;
  padding: 0 16px;
  border-bottom: var(--hairline);
  background: var(--canvas);
}
.group span {
  font-weight: 400;
}
.node {
  padding: 6px 16px 10px;
}
.selected .node {
  box-shadow: inset 3px 0 var(--accent);
}
</style>
