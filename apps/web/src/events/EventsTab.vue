<script setup lang="ts">
import { computed, reactive, type WritableComputedRef } from 'vue';
import FilterBar from '../ui/FilterBar.vue';
import ResourceView from '../ui/ResourceView.vue';
import UiSearchField from '../ui/UiSearchField.vue';
import UiSelect from '../ui/UiSelect.vue';
import { useQuery } from '../url/query';
import { qualifiedName, workloadKeyOf } from '../url/subject';
import { useTeam } from '../url/team';
import { KIND_OPTIONS, useEventKind } from './event-kinds';
import EventTimeline from './EventTimeline.vue';
import NameChoices from './NameChoices.vue';
import { useNames, type Name } from './use-names';

const [kind, team] = [useEventKind(), useTeam()];

/** A field whose text must name one thing. The namespace decides between namesakes. */
function useNameField(text: WritableComputedRef<string>, what: string, fits: (name: Name) => boolean) {
  const names = useNames(() => text.value);
  const near = computed(() => names.data?.items.filter(fits) ?? []);
  const exact = computed(() => {
    const all = near.value.filter((name) => name.exact);
    const inNamespace = all.filter((name) => name.namespace === team.names);
    return inNamespace.length > 0 ? inNamespace : all;
  });
  const chosen = computed(() => (exact.value.length === 1 ? exact.value[0] : undefined));
  return reactive({ text, what, names, near, exact, chosen });
}

const node = useNameField(useQuery('node'), 'node', (name) => name.kind === 'Node');
const subject = useNameField(useQuery('subject'), 'pod or workload', (name) => name.kind !== 'Node' || !node.text);
const unsettled = computed(() => [node, subject].find(({ text, chosen }) => text && !chosen));

function filterOf(name: Name | undefined) {
  if (!name) return {};
  if (name.namespace === null) return { node: name.name };
  const named = { ...name, namespace: name.namespace };
  return name.kind === 'Pod' ? { pod: qualifiedName(named) } : { workload: workloadKeyOf(named) };
}
</script>

<template>
  <FilterBar>
    <UiSelect v-model="kind" label="Show" :options="KIND_OPTIONS" />
    <UiSearchField v-model="node.text" label="Node" />
    <UiSearchField v-model="subject.text" label="Pod or workload" />
  </FilterBar>
  <div class="card padded" :aria-busy="node.names.loading || subject.names.loading">
    <ResourceView v-if="unsettled" v-slot="{ data }" :resource="unsettled.names" what="the names">
      <NameChoices
        :text="data.text"
        :what="unsettled.what"
        :exact="unsettled.exact"
        :near="unsettled.near"
        @choose="unsettled.text = $event"
      />
    </ResourceView>
    <EventTimeline
      v-else
      :kind="kind"
      v-bind="{ ...team.filter, ...filterOf(node.chosen), ...filterOf(subject.chosen) }"
      :page-size="100"
    />
  </div>
</template>
