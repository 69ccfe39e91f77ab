<script setup lang="ts" generic="Row">
import { computed } from 'vue';
import { UNKNOWN } from '../format';
import SubjectLink from './SubjectLink.vue';
import type { Column } from './table';

const { column, row } = defineProps<{ column: Column<Row>; row: Row }>();
const text = computed(() => column.text?.(row) ?? column.value(row)?.toLocaleString('en-US') ?? UNKNOWN);
const subject = computed(() => column.subject?.(row));
</script>

<template>
  <SubjectLink v-if="subject" class="truncate" :subject="subject" :title="text">{{ text }}</SubjectLink>
  <span v-else class="truncate" :class="{ faint: column.value(row) === null }" :title="text">{{ text }}</span>
</template>
