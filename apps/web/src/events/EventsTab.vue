<script setup lang="ts">
import { computed } from 'vue';
import FilterBar from '../ui/FilterBar.vue';
import UiSearchField from '../ui/UiSearchField.vue';
import UiSelect from '../ui/UiSelect.vue';
import { useQuery } from '../url/query';
import { KIND_OPTIONS, useEventKind } from './event-kinds';
import EventTimeline from './EventTimeline.vue';

const [kind, namespace, node, subject] = [useEventKind(), useQuery('namespace'), useQuery('node'), useQuery('subject')];
const owner = computed(() =>
  subject.value.split('/').length > 2 ? { workload: subject.value } : { pod: subject.value },
);
const isWhole = computed(() => /^([^/]+\/[^/]+(\/.+)?)?$/.test(subject.value));
</script>

<template>
  <FilterBar>
    <UiSelect v-model="kind" label="Show" :options="KIND_OPTIONS" />
    <UiSearchField v-model="namespace" label="Namespace" />
    <UiSearchField v-model="node" label="Node" />
    <UiSearchField v-model="subject" label="Pod or workload" />
  </FilterBar>
  <div class="card padded">
    <EventTimeline v-if="isWhole" :kind="kind" :namespace="namespace" :node="node" v-bind="owner" :page-size="100" />
    <p v-else class="soft" role="status">Name a pod as namespace/name, or a workload as namespace/Kind/name.</p>
  </div>
</template>
