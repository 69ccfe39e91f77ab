<script setup lang="ts">
import type { PackedNode, PackedPod } from '@bayplan/api/map';
import { computed, ref, shallowRef, type CSSProperties } from 'vue';
import { resourceNoun } from '@bayplan/format';
import PartFill from '../../capacity/PartFill.vue';
import type { Sized } from '../../capacity/resources';
import { rem } from '../../ui/scale';
import { qualifiedName } from '../../url/subject';
import type { Rect, Size } from '../layout';
import { describeOthers } from '../others';
import { blocksOf } from './blocks';
import PodBlock from './PodBlock.vue';
import { describePod, ROOM_LABELS, whyStranded } from './wording';

/** One node: a block for each pod, as large as its request, and the room that they leave. */
const props = defineProps<{ packed: PackedNode; resource: Sized; box: Size; selectedPod?: string }>();
defineEmits<{ pick: [pod: PackedPod] }>();

const STEPS: Record<string, number> = { ArrowLeft: -1, ArrowUp: -1, ArrowRight: 1, ArrowDown: 1 };
const MIN_LABELLED_WIDTH = 56;
const TOOLTIP_WIDTH = 300;

const blocks = computed(() => blocksOf(props.packed, props.resource.key, props.box));
const lists = computed(() =>
  [
    { title: `No ${resourceNoun(props.resource.name)} request`, pods: blocks.value.unsized },
    { title: 'Too small to draw', pods: blocks.value.tiny },
  ].filter(({ pods }) => pods.length > 0),
);
const placeOf = ({ x, y, width, height }: Rect) => ({
  left: rem(x),
  top: rem(y),
  width: rem(Math.max(1, width - 1)),
  height: rem(height - 1),
});

/** The picture is one stop for Tab, and the arrows move within it. */
const focused = ref<string>();
const tabStop = computed(() => {
  const names = [...blocks.value.pods.map(({ pod }) => pod), ...lists.value.flatMap(({ pods }) => pods)].map(
    qualifiedName,
  );
  return [focused.value, props.selectedPod].find((name) => name && names.includes(name)) ?? names[0];
});
function moveFocus(event: KeyboardEvent) {
  const step = STEPS[event.key];
  if (!step || event.altKey) return;
  event.preventDefault();
  const buttons = [...(event.currentTarget as HTMLElement).querySelectorAll('button')];
  buttons[buttons.findIndex((button) => button === event.target) + step]?.focus();
}

const pointed = shallowRef<{ name: string; style: CSSProperties }>();
const pointedPod = computed(() => props.packed.pods.find((pod) => qualifiedName(pod) === pointed.value?.name));
function point(pod: PackedPod, block: EventTarget | null) {
  if (!(block instanceof Element)) return;
  const { left, top, bottom } = block.getBoundingClientRect();
  const side = bottom < innerHeight - 120 ? { top: `${bottom + 4}px` } : { bottom: `${innerHeight - top + 4}px` };
  const style = { left: `min(${left}px, 100vw - ${rem(TOOLTIP_WIDTH + 4)})`, maxWidth: rem(TOOLTIP_WIDTH), ...side };
  pointed.value = { name: qualifiedName(pod), style };
}

const attributesOf = (pod: PackedPod) => ({
  pod,
  resource: props.resource,
  selected: qualifiedName(pod) === props.selectedPod,
  tabindex: qualifiedName(pod) === tabStop.value ? 0 : -1,
  onPointerenter: ({ currentTarget }: Event) => point(pod, currentTarget),
  onPointerleave: () => (pointed.value = undefined),
  onFocus({ currentTarget }: Event) {
    focused.value = qualifiedName(pod);
    // The browser has yet to scroll it into view.
    requestAnimationFrame(() => document.activeElement === currentTarget && point(pod, currentTarget));
  },
  onBlur: () => (pointed.value = undefined),
});
</script>

<template>
  <div class="packing-picture" role="toolbar" :aria-label="`Packing of ${packed.node}`" @keydown="moveFocus">
    <div
      v-if="blocks.pods.length > 0 || blocks.others || blocks.room"
      class="box"
      :style="{ width: rem(box.width), height: rem(box.height) }"
    >
      <PodBlock
        v-for="block in blocks.pods"
        :key="qualifiedName(block.pod)"
        v-bind="attributesOf(block.pod)"
        :size="block"
        :style="placeOf(block)"
        @click="$emit('pick', block.pod)"
      />
      <div
        v-if="blocks.others"
        class="room others"
        :style="placeOf(blocks.others)"
        :title="packed.others && describeOthers(packed.others)"
      >
        <span v-if="blocks.others.width >= MIN_LABELLED_WIDTH" class="label">
          <strong>{{ resource.format(blocks.others.amount) }}</strong>
          requested by others
        </span>
      </div>
      <PartFill v-if="blocks.room" class="room" :part="blocks.room.part" :style="placeOf(blocks.room)">
        <span v-if="blocks.room.width >= MIN_LABELLED_WIDTH" class="label">
          <strong>{{ ROOM_LABELS[blocks.room.part] }}</strong>
          {{ resource.formatRoom(blocks.room.amount)
          }}{{ blocks.room.part === 'stranded' && blocks.room.width > 200 ? `, ${whyStranded(packed)}` : '' }}
        </span>
      </PartFill>
    </div>
    <p v-for="{ title, pods } in lists" :key="title" class="row list">
      <span class="faint">{{ title }}</span>
      <PodBlock v-for="pod in pods" :key="qualifiedName(pod)" v-bind="attributesOf(pod)" @click="$emit('pick', pod)" />
    </p>
    <div v-if="pointed && pointedPod" class="tooltip small" role="tooltip" :style="pointed.style">
      <strong class="wrap">{{ pointed.name }}</strong>
      <p class="soft">{{ describePod(pointedPod, resource) }}</p>
    </div>
  </div>
</template>

<style scoped>
.box {
  position: relative;
}
.box > * {
  position: absolute;
}
.room {
  display: grid;
  place-content: start center;
  padding-top: 6px;
  overflow: hidden;
  border-radius: 3px;
}
/* Over so large an area, the stripes of a bar would glare. */
.box > .stranded {
  background: repeating-linear-gradient(135deg, var(--series-2) 0 1px, var(--track) 1px 6px);
}
.label {
  padding: 1px 4px;
  border-radius: 3px;
  background: var(--track);
  color: var(--text-soft);
  font-size: var(--text-xs);
  line-height: 14px;
  text-align: center;
}
.label strong {
  display: block;
  font-weight: 600;
}
.list {
  flex-wrap: wrap;
  gap: 3px 4px;
  margin-top: 4px;
  font-size: var(--text-xs);
}
.tooltip {
  position: fixed;
  z-index: 5;
  padding: 6px 10px;
}
.others {
  background: var(--border-strong);
}
.others .label {
  background: none;
  color: var(--text);
}
</style>
