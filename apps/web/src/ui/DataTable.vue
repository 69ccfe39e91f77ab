<script setup lang="ts" generic="Row">
import { useVirtualizer } from '@tanstack/vue-virtual';
import { computed, useTemplateRef } from 'vue';
import { counted, UNKNOWN } from '../format';
import { downloadCsv, sortRows, toCsv, type Column } from './table';
import UiButton from './UiButton.vue';
import UiIcon from './UiIcon.vue';

const props = defineProps<{
  /** Also names the CSV file. */
  label: string;
  rows: readonly Row[];
  columns: readonly Column<Row>[];
  rowKey: (row: Row) => string;
  /** What a row is, in the singular. */
  noun?: string;
  selectedKey?: string;
}>();
const sort = defineModel<string>('sort', { default: '' });
/** A slot named after a column's key draws its cells. */
defineSlots<Record<string, (props: { row: Row }) => unknown>>();

const ROW_HEIGHT = 36;
const scroller = useTemplateRef('scroller');
const sorted = computed(() => sortRows(props.rows, props.columns, sort.value));
const virtualizer = useVirtualizer(
  computed(() => ({
    count: sorted.value.length,
    getScrollElement: () => scroller.value,
    estimateSize: () => ROW_HEIGHT,
    overscan: 12,
  })),
);
const visible = computed(() =>
  virtualizer.value.getVirtualItems().flatMap(({ index, start }) => {
    const row = sorted.value[index];
    return row === undefined ? [] : [{ row, index, start, key: props.rowKey(row) }];
  }),
);
const grid = computed(() => {
  const widths = props.columns.map(({ width, numeric }) => width ?? (numeric ? 104 : 160));
  return {
    '--columns': widths.map((width) => `minmax(${width}px, ${width}fr)`).join(' '),
    '--row-height': `${ROW_HEIGHT}px`,
    minWidth: `${widths.reduce((sum, width) => sum + width, 8)}px`,
  };
});

const orderOf = ({ key }: Column<Row>) =>
  sort.value === key ? 'ascending' : sort.value === `-${key}` ? 'descending' : undefined;

function sortBy(column: Column<Row>) {
  const order = orderOf(column);
  sort.value = (order ? order === 'ascending' : column.numeric) ? `-${column.key}` : column.key;
}

const textOf = (column: Column<Row>, row: Row) =>
  column.text?.(row) ?? column.value(row)?.toLocaleString('en-US') ?? UNKNOWN;

const download = () => downloadCsv(props.label.toLowerCase().replace(/\W+/g, '-'), toCsv(sorted.value, props.columns));
</script>

<template>
  <div class="data-table">
    <div ref="scroller" class="scroller">
      <div role="table" :aria-label="label" :aria-rowcount="rows.length + 1" :style="grid">
        <div role="row" class="line head" aria-rowindex="1">
          <div
            v-for="column in columns"
            :key="column.key"
            role="columnheader"
            :class="{ numeric: column.numeric }"
            :aria-sort="orderOf(column)"
          >
            <button type="button" @click="sortBy(column)">
              <span class="truncate">{{ column.label }}</span>
              <UiIcon v-if="orderOf(column)" :name="orderOf(column) === 'ascending' ? 'up' : 'down'" :size="12" />
            </button>
          </div>
        </div>
        <div class="body" :style="{ height: `${rows.length * ROW_HEIGHT}px` }">
          <div
            v-for="{ row, index, start, key } in visible"
            :key="key"
            role="row"
            class="line"
            :class="{ selected: key === selectedKey }"
            :aria-rowindex="index + 2"
            :style="{ top: `${start}px` }"
          >
            <div v-for="column in columns" :key="column.key" role="cell" :class="{ numeric: column.numeric }">
              <slot :name="column.key" :row="row">
                <span class="truncate" :class="{ faint: column.value(row) === null }" :title="textOf(column, row)">
                  {{ textOf(column, row) }}
                </span>
              </slot>
            </div>
          </div>
        </div>
      </div>
    </div>
    <div class="row foot small">
      <span class="faint">{{ counted(rows.length, noun ?? 'row') }}</span>
      <UiButton class="push" variant="ghost" icon="download" :disabled="rows.length === 0" @click="download">
        Export CSV
      </UiButton>
    </div>
  </div>
</template>

<style scoped>
.data-table {
  display: flex;
  flex-direction: column;
  min-width: 0;
  min-height: 0;
  overflow: hidden;
  background: var(--surface);
}
.scroller {
  flex: 1 1 auto;
  max-height: 100vh;
  overflow: auto;
}
.body {
  position: relative;
}
.line {
  display: grid;
  grid-template-columns: var(--columns);
  width: 100%;
  height: var(--row-height);
  padding: 0 4px;
  border-bottom: var(--hairline);
}
.body .line {
  position: absolute;
}
.body .line:hover {
  background: var(--hover);
}
.body .line.selected {
  background: var(--accent-tint);
}
.line > div,
.head button {
  display: flex;
  align-items: center;
  gap: 6px;
  min-width: 0;
}
.line > div {
  padding: 0 10px;
}
.numeric {
  justify-content: flex-end;
}
.head {
  position: sticky;
  z-index: 1;
  top: 0;
  background: var(--surface);
  color: var(--text-faint);
  font-size: var(--text-sm);
  font-weight: 500;
}
.head button {
  gap: 2px;
  height: 100%;
}
.head button:hover,
.head [aria-sort] {
  color: var(--text);
}
.foot {
  margin-top: -1px;
  padding: 4px 4px 4px 14px;
  border-top: var(--hairline);
}
</style>
