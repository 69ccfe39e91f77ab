<script setup lang="ts">
import type { PackedNode } from '@bayplan/api/map';
import { counted } from '@bayplan/format';
import type { Sized } from '../../capacity/resources';
import SpotTag from '../../node/SpotTag.vue';
import SeverityGlyph from '../../ui/SeverityGlyph.vue';
import ShortName from '../../ui/ShortName.vue';
import UiTag from '../../ui/UiTag.vue';
import { arrivalsAt, departuresFrom, isDown, troubleOf, unusualStateOf, type MapNode } from '../model';
import { allSizeFactsOf } from '../size-wording';
import { describeLoad } from './wording';

defineProps<{ node: MapNode; packed: PackedNode | undefined; resource: Sized; selected: boolean; note?: string }>();
defineEmits<{ pick: [] }>();
</script>

<template>
  <div class="row heading small">
    <button type="button" class="row name" :aria-pressed="selected" @click="$emit('pick')">
      <ShortName :name="node.label" :title="node.name" />
      <SeverityGlyph v-if="troubleOf(node)" :severity="troubleOf(node) ?? 'info'" :size="13" />
    </button>
    <SpotTag v-if="node.spot" />
    <UiTag v-if="unusualStateOf(node)" :tone="isDown(node) ? 'critical' : 'accent'">{{ unusualStateOf(node) }}</UiTag>
    <UiTag v-if="node.class !== 'regular'">{{ node.class === 'virtual' ? 'Virtual' : 'Fargate' }}</UiTag>
    <UiTag v-if="arrivalsAt(node) > 0" tone="accent">{{
      counted(arrivalsAt(node), 'pod arrives', 'pods arrive')
    }}</UiTag>
    <UiTag v-if="departuresFrom(node) > 0">{{ counted(departuresFrom(node), 'pod leaves', 'pods leave') }}</UiTag>
    <span class="faint wrap">{{
      [...allSizeFactsOf({ ...node, spot: false }), node.block, node.group].filter(Boolean).join(' · ')
    }}</span>
    <span v-if="packed" class="soft load">{{ describeLoad(packed, resource) }}</span>
    <span v-if="note" class="wrap note">{{ note }}</span>
  </div>
</template>

<style scoped>
.heading {
  flex-wrap: wrap;
  gap: 0 8px;
  min-height: 24px;
  padding-bottom: 2px;
}
.name {
  gap: 4px;
  font-size: var(--text-md);
  font-weight: 600;
}
.name:hover {
  text-decoration: underline;
}
.name[aria-pressed='true'] {
  color: var(--accent);
}
.note {
  flex-basis: 100%;
}
@media (width >= 800px) {
  .load {
    margin-left: auto;
  }
}
</style>
